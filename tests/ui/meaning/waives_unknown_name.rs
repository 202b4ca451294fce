include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).named("large").approval(human());
    allow(payout::Release).to(Role::Finance).waives("lagre");
}
