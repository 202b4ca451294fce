include!("../fixtures/expenses.rs");

const DAY: &str = "1d";

#[policy]
fn rules() {
    ask(expense::Pay).named("large").approval(human());
    deny(expense::Pay).when(|expense, _| expense.amount > 9).named("cap");
    allow(expense::Pay).to(Role::Manager).waives("large").limit(quota(1, "1h"));
    break_glass(expense::Pay).to(Role::Manager).purposes("fire").lifts("cap").limit(quota(10, DAY));
}
