include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).ttl("600s").escalate("10m", Role::Clerk));
}
