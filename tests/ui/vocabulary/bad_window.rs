use payouts::{Payout, User};
use permdock_core::prelude::*;

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer],
    approval_window: "2 days",
    payout: Payout { id: id, tenant: org, actions: [Read] },
}

#[policy]
fn rules() {
    allow(payout::Read).to(Role::Clerk).when(|payout, user| payout.author == user.id);
}

pub fn may_read(subject: &Subject, payout: &Payout) -> bool {
    subject.can(payout::Read, payout)
}

fn main() {}
