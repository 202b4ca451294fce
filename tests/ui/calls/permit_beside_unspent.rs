include!("../fixtures/accounts.rs");

#[protect(account::Debit, account::Credit = |input: u64| input)]
async fn pay(_from: Permit<account::Debit>, _to: Unspent<account::Credit>) {}
