use payouts::{Payout, PayoutChange, User};
use permdock_core::prelude::*;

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
    allow(payout::Relase).to(Role::Clerk).when(|payout, _| !payout.frozen);
    ask(payout::Release).approval(human());
}

pub fn may_release(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Release, payout)
}

fn main() {}
