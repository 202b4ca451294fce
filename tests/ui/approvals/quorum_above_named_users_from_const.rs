include!("../fixtures/payouts.rs");

const SIGNERS: u8 = 3;

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(any_of([user("bob"), user("carol"), user("bob")])).quorum(SIGNERS));
}
