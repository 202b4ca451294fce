include!("../fixtures/expenses.rs");

const SOON: &str = "ten minutes";

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(by(Role::Manager).use_within(SOON));
}
