include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Reader, Admin: Reader],
    global_roles: [Staff],
    doc: Doc {
        id: id,
        tenant: org,
        actions: [#[assignable(Staff)] Read, Print],
        collection: [List],
    },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
}
