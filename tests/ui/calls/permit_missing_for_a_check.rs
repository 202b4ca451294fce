include!("../fixtures/accounts.rs");

#[protect(account::Debit, account::Credit = |input: Sent| input.to)]
async fn pay(_from: Permit<account::Debit>) {}
