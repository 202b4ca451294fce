use permdock_core::prelude::*;

pub struct User {
    id: u64,
    roles: Vec<Role>,
}

pub struct Expense {
    id: u64,
    author: u64,
    report: u64,
    amount: u64,
    receipt: Receipt,
}

pub struct Receipt;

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
    allow(expense::Pay).to(Role::Clerk)
        .approval(human().except(|expense| expense.autor));
}

pub fn may_read(subject: &Subject, expense: &Expense) -> bool {
    subject.can(expense::Read, expense)
}

fn main() {}
