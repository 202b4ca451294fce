include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Reader, Admin: Reader],
    global_roles: [Staff],
    tenant { collection: [#[support(Reader, "2h")] Visit] },
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List] },
}

#[policy]
fn rules() {
    allow(tenant::Visit).to(Role::Staff);
}
