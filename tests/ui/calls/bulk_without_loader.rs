include!("../fixtures/accounts.rs");

#[protect([account::Debit; 9] = |input: Vec<u64>| input)]
async fn pay() {}
