use payouts::Payout;
use permdock_core::prelude::*;

include!("../fixtures/payout_rules.rs");

define_permissions! {
    roles: [Viewer, Clerk: Viewer],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
