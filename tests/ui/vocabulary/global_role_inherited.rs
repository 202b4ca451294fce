use payouts::Payout;
use permdock_core::prelude::*;

include!("../fixtures/payout_rules.rs");

pub struct User {
    id: String,
    org: String,
    roles: Vec<Role>,
    staff: Vec<Role>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Clerk: Support],
    global_roles: [Support],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
