use payouts::{Payout, PayoutChange, User};
use permdock_core::prelude::*;

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer, Finance],
    payout: Payout {
        id: id,
        tenant: org,
        actions: [Read, Update(PayoutChange), Release],
        collection: [List],
    },
}

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).stale_on(ResourceChange));
}

pub fn may_release(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Release, payout)
}
