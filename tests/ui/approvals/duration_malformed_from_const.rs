include!("../fixtures/payouts.rs");

const TTL: &str = "30 minutes";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).ttl(TTL).escalate("10m", Role::Clerk));
}
