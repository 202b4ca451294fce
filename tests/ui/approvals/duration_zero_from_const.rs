include!("../fixtures/payouts.rs");

const TTL: &str = "0m";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).ttl(TTL));
}
