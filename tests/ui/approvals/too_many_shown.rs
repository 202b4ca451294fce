include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(
        human().show([id, org, author, amount, payee, frozen, released, revision, payee.0]),
    );
}
