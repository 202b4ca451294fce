use payouts::{PayoutChange, User};
use permdock_core::prelude::*;

pub struct Payee;

pub struct Payout {
    id: i64,
    org: String,
    revision: i64,
    payee: Payee,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer, Finance],
    payout: Payout {
        id: id,
        tenant: org,
        version: revision,
        actions: [Read, Update(PayoutChange), Release],
        collection: [List],
    },
}

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(human().show([payee]));
}

pub fn may_release(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Release, payout)
}
