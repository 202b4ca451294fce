include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    deny(payout::Release).waives("large");
}
