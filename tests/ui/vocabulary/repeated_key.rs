include!("../fixtures/payout_types.rs");
include!("../fixtures/payout_rules.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer],
    payout: Payout { id: id, tenant: org, id: amount, actions: [Read] },
}
