include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(all([by(Role::Manager).escalate("20m", Role::Finance), human()]).ttl("10m"));
}
