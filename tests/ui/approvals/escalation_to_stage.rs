include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(by(Role::Manager).escalate("10m", by(Role::Finance)));
}
