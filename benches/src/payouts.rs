//! A policy with an approval, for the sections that need one.

use permdock_core::prelude::*;

pub struct User {
    id: &'static str,
    org: &'static str,
    role: Role,
}

pub struct Payout {
    id: u64,
    org: &'static str,
    revision: u32,
    amount: u64,
    payee: &'static str,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: role },
    roles: [Clerk, Finance],
    payout: Payout { id: id, tenant: org, version: revision, actions: [Read, Release] },
}

#[policy]
fn payouts() {
    allow(payout::Read).to(Role::Clerk);
    allow(payout::Release)
        .to(Role::Clerk)
        .approval(by(Role::Finance).ttl("30m").stale_on(ResourceChange).show([amount, payee]));
}

pub fn person(id: &'static str, role: Role) -> Subject {
    member("acme", id, role)
}

pub fn member(org: &'static str, id: &'static str, role: Role) -> Subject {
    Subject::new(User { id, org, role }).human()
}

pub fn numbered(id: u64) -> Payout {
    numbered_in("acme", id)
}

pub fn numbered_in(org: &'static str, id: u64) -> Payout {
    Payout { id, org, revision: 3, amount: 125_000, payee: "Northwind Traders" }
}
