include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(all([Role::Clerk, Role::Finance]));
}
