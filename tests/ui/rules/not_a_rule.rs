include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    if cfg!(test) {
        allow(payout::Release).to(Role::Clerk);
    }
    ask(payout::Release).approval(human());
}
