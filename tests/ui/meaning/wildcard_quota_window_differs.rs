include!("../fixtures/expense_types.rs");

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Manager, Finance],
    report { relations: [Approver] },
    expense: Expense {
        id: id,
        actions: [Read, Pay],
        collection: [List, Approve],
        links: [report: report = row.report],
        relations: [Author = row.author],
    },
}

#[policy]
fn rules() {
    ask(expense::All).named("any").approval(human());
    allow(expense::All).to(Role::Finance).waives("any").limit(quota(10, "1d"));
    ask(expense::Pay).named("large").approval(human());
    allow(expense::Pay).to(Role::Clerk).waives("large").limit(quota(1, "1h"));
}
