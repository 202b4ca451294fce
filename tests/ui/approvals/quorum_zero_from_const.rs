include!("../fixtures/payouts.rs");

const SIGNERS: usize = 0;

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).quorum(SIGNERS));
}
