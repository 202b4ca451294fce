include!("../fixtures/payout_types.rs");
include!("../fixtures/payout_rules.rs");

define_permissions! {
    principal: User { id: roles, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Viewer],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
