include!("../fixtures/accounts.rs");

#[protect([account::Debit] = |input: Sent| input.ids)]
async fn pay() {}
