include!("../fixtures/accounts.rs");

impl LoadMany<()> for Account {
    async fn load_many(_: &(), _: Vec<u64>) -> Result<Vec<Self>, BoxError> {
        Ok(Vec::new())
    }
}

#[protect([account::Debit; 9] = |input: Vec<u64>| input)]
async fn pay(_one: Permit<account::Debit>) {}
