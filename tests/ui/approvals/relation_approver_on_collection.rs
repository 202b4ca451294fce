include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::List).to(Role::Clerk).approval(by(relation(report::Approver).through([report])));
}
