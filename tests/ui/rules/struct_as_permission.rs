include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(Expense).to(Role::Clerk).when(|expense, _| expense.amount < 5).named("small");
}
