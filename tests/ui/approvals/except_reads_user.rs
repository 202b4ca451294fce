include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(human().except(|expense, user| expense.author));
}
