include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow([payout::Read, payout::Release]).to(Role::Clerck);
    ask(payout::Release).approval(human());
}
