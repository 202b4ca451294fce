include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::List).to(Role::Clerk).when(|payout, user| payout.author == user.id);
}
