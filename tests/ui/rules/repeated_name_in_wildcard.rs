include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    deny(All).when(|_, user| user.id.is_empty()).named("locked");
    deny(payout::Release).when(|payout, _| payout.frozen).named("locked");
}
