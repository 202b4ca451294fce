include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).when(|_, _, change| change.amount < 100);
}
