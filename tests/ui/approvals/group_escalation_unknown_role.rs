include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(all([by(Role::Manager), human()]).escalate("10m", Role::Cfo));
}
