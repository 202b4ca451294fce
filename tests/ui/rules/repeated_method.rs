include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).when(|payout, _| !payout.frozen).when(|payout, _| payout.amount < 100);
}
