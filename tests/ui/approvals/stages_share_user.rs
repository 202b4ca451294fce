include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(sequential([by(user("ann")), by(user("ann"))]));
}
