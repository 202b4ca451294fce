include!("../fixtures/accounts.rs");

#[protect(guard = [])]
async fn pay() {}
