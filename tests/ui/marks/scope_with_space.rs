include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    doc: Doc {
        id: id,
        tenant: org,
        actions: [#[scope = "read docs"] Read, Print],
        collection: [List],
    },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
}
