include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).named("clerk").approval(human()).waives("clerk");
}
