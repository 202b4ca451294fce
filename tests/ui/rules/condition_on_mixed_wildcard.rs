include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    deny(payout::All).when(|payout, _| payout.frozen);
}
