include!("../fixtures/accounts.rs");

#[protect(guard = [account::Debit])]
async fn pay(_guard: Guard<All>, _from: Permit<account::Debit>) {}
