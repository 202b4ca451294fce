include!("../fixtures/payout_types.rs");
include!("../fixtures/payout_rules.rs");

define_permissions! {
    principal: User { id: id, tenant: orgs, roles: roles },
    roles: [Viewer, Clerk: Viewer],
    payout: Payout { id: id, tenant: org, actions: [Read] },
    draft: Payout { id: id, tenant: org, actions: [Read] },
}
