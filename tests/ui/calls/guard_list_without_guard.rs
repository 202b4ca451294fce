include!("../fixtures/accounts.rs");

#[protect(guard = [account::Debit])]
async fn pay() {}
