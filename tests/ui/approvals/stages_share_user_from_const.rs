include!("../fixtures/expenses.rs");

const ANN: &str = "ann";

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(sequential([by(user("ann")), by(user(ANN))]));
}
