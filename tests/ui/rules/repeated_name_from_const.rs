include!("../fixtures/payouts.rs");

const LOCKED: &str = "locked";

#[policy]
fn rules() {
    deny(payout::Release).when(|payout, _| payout.frozen).named("locked");
    deny(payout::Release).when(|payout, _| payout.released).named(LOCKED);
}
