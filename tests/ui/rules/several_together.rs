include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Read);
    allow(payout::List).to(Role::Veiwer);
    deny(payout::Update).when(|payout, _| payout.frozn);
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).quorum(0).ttl("soon"));
}
