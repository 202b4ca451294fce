include!("../fixtures/accounts.rs");

#[protect(account::Credit = |input| input.to)]
async fn pay() {}
