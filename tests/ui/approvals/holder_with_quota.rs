include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Approve).to(Role::Finance).limit(quota(5, "1h"));
    allow(expense::Pay).to(Role::Clerk)
        .approval(by(holder(expense::Approve)));
}
