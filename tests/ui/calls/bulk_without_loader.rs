include!("../fixtures/accounts.rs");

#[protect([account::Debit; 9] = |input: Sent| input.ids)]
async fn pay() {}
