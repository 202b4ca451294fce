include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

const VALUE: &str = "1 hour";

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    role { collection: [#[activates(Admin, VALUE)] Rise] },
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List] },
}

#[policy]
fn rules() {
    allow(role::Rise).to(Role::Reader).when(|activation, _| activation.seconds.is_some());
}
