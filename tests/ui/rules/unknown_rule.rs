include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    alow(payout::Release).to(Role::Clerk);
    ask(payout::Release).approval(human());
}
