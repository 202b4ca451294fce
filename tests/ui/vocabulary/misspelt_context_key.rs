include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

pub struct Origin {
    internal: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    contxt: Origin,
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).when(|_, _, _, origin| origin.internal);
}
