include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    deny([payout::Read, payout::Release]).when(|payout, _| payout.frozn);
}
