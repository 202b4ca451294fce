include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk);
}

#[policy]
fn freeze() {
    deny(payout::All).to(Role::Viewer);
}
