include!("../fixtures/payouts.rs");

const TTL: &str = "2h";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).ttl(TTL));
}
