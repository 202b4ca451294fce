include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).when(|_, user| user.);
    ask(payout::Release).approval(human());
}
