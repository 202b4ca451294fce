include!("../fixtures/accounts.rs");

#[observe(account::Debit)]
async fn pay(_from: Permit<account::Debit>) {}
