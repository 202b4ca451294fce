use permdock_core::prelude::*;

include!("../fixtures/reads_an_expense.rs");

pub struct User {
    id: u64,
    roles: Vec<Role>,
}

pub struct Expense {
    id: u64,
    author: u64,
    report: u64,
    amount: u64,
    tax: u64,
    tip: u64,
    day: u64,
    city: u64,
    kind: u64,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Manager, Finance],
    report { relations: [Approver] },
    expense: Expense {
        id: id,
        actions: [Read, #[tenant_rules(id, author, report, amount, tax, tip, day, city, kind)] Pay],
        collection: [List, Approve],
        links: [report: report = row.report],
        relations: [Author = row.author],
    },
}

#[policy]
fn rules() {
    allow(expense::Pay).to(Role::Clerk);
}
