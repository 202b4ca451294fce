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

const SIGNERS: u8 = 3;

#[policy]
fn rules() {
    allow(payout::Release).to(Role::Clerk).approval(by(any_of([user("bob"), user("carol"), user("bob")])).quorum(SIGNERS));
}

pub fn may_release(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Release, payout)
}

fn main() {}
