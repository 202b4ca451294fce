include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk);
}

#[policy]
fn more_rules() {
    deny(payout::Release).when(|payout, _| payout.frozen);
}
