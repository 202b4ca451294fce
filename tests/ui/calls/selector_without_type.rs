include!("../fixtures/accounts.rs");

#[protect(account::Credit = |input| input)]
async fn pay() {}
