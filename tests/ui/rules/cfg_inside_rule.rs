include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow([payout::Read, #[cfg(test)] payout::Release]).to(Role::Clerk);
}
