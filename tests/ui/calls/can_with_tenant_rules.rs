include!("../fixtures/expense_types.rs");

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Manager, Finance],
    report { relations: [Approver] },
    expense: Expense {
        id: id,
        actions: [Read, #[tenant_rules(amount)] Pay],
        collection: [List, Approve],
        links: [report: report = row.report],
        relations: [Author = row.author],
    },
}

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk);
}

pub fn may_read(subject: &Subject, expense: &Expense) -> bool {
    subject.can(expense::Pay, expense)
}
