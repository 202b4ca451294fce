include!("../fixtures/doc_types.rs");
include!("../fixtures/lists_docs.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    plans: [Free, Pro: Free],
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pro));
}
