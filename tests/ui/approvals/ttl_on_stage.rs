include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(all([by(Role::Manager).ttl("10m"), by(Role::Finance)]));
}
