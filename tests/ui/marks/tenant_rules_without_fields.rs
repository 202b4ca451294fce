include!("../fixtures/expense_types.rs");
include!("../fixtures/reads_an_expense.rs");

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Manager, Finance],
    report { relations: [Approver] },
    expense: Expense {
        id: id,
        actions: [Read, #[tenant_rules] Pay],
        collection: [List, Approve],
        links: [report: report = row.report],
        relations: [Author = row.author],
    },
}

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk);
}
