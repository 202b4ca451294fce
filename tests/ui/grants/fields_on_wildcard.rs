include!("../fixtures/doc_types.rs");
include!("../fixtures/reads_a_doc.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    doc: Doc { id: id, tenant: org, actions: [Read, Print] },
}

#[policy]
fn rules() {
    allow(doc::All).to(Role::Reader).fields([id, title]);
}
