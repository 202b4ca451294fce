include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    deny(expense::Pay).named(5);
}
