include!("../fixtures/expenses.rs");

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk).fields([author]).limit(quota(1, "1h"));
    allow(expense::Pay).to(Role::Finance).fields([amount]).limit(quota(10, "1d"));
}
