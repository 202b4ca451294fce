include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(All).to(Role::Finance);
}

#[policy]
fn more_rules() {
    deny(All).when(|_, user| user.id.is_empty());
}
