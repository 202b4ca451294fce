include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    deny(payout::Release).approval(human());
}
