include!("../fixtures/payouts.rs");

const AFTER: &str = "99999999999999999999d";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).escalate(AFTER, Role::Clerk));
}
