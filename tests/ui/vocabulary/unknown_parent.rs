include!("../fixtures/payout_types.rs");
include!("../fixtures/payout_rules.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Viewer, Clerk: Veiwer],
    payout: Payout { id: id, tenant: org, actions: [Read] },
}
