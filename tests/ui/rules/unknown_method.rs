include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).wehn(|payout, _| !payout.frozen);
    ask(payout::Release).approval(human());
}
