include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(by(all_of([Role::Finance, assurance(max_age("5"))])));
}
