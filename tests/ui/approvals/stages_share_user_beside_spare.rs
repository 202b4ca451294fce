include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk)
        .approval(all([by(user("ann")), by(user("ann")), by(any_of([user("bo"), user("cy")]))]));
}
