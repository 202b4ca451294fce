include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::List).to(Role::Clerk).approval(human().except(|expense| expense.author));
}
