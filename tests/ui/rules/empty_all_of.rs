include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(all_of([]));
}
