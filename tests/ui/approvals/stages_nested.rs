include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(sequential([human(), all([by(Role::Manager), by(Role::Finance)])]));
}
