include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(holder(expense::Approve));
}
