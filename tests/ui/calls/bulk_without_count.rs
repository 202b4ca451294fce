include!("../fixtures/accounts.rs");

#[protect([account::Debit] = |input: Vec<u64>| input)]
async fn pay() {}
