include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::List).to(Role::Clerk).approval(human().stale_on(ResourceChange));
}
