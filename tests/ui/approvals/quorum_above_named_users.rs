include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(any_of([user("bob"), user("carol"), user("bob")])).quorum(3));
}
