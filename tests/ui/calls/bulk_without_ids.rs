include!("../fixtures/accounts.rs");

#[protect([account::Debit; 9])]
async fn pay() {}
