use permdock_core::prelude::*;

include!("../fixtures/lists_docs.rs");

pub struct User {
    id: u64,
    org: String,
    roles: Vec<String>,
    staff: Vec<Role>,
    plan: String,
}

pub struct Doc {
    id: u64,
    org: String,
    author: u64,
    folder_id: u64,
    title: String,
    sealed: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, plans: roles },
    roles: [Reader, Admin: Reader],
    plans: [Free, Pro: Free],
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List] },
}

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pro));
}
