include!("../fixtures/payout_types.rs");
include!("../fixtures/payout_rules.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: roles },
    roles: [Viewer, Clerk: Viewer],
    global_roles: [Support],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
