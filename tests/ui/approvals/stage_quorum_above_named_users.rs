include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(all([by(Role::Manager), by(user("ann")).quorum(2)]));
}
