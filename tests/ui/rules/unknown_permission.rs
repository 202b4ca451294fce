include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Relase).to(Role::Clerk).when(|payout, _| !payout.frozen);
    ask(payout::Release).approval(human());
}
