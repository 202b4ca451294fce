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

const AFTER: &str = "99999999999999999999d";

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(Role::Finance).escalate(AFTER, Role::Clerk));
}

pub fn may_release(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Release, payout)
}

fn main() {}
