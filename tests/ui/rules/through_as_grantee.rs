include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(relation(report::Approver).through([report]));
}
