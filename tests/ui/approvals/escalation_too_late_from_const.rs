include!("../fixtures/payouts.rs");

const AFTER: &str = "10m";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).ttl("600s").escalate(AFTER, Role::Clerk));
}
