use payouts::Payout;
use permdock_core::prelude::*;

include!("../fixtures/payout_rules.rs");

pub struct User {
    id: String,
    org: String,
    roles: Vec<u8>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
