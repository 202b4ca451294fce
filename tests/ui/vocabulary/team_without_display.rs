use permdock_core::prelude::*;

include!("../fixtures/lists_docs.rs");

pub struct User {
    id: u64,
    org: String,
    roles: Vec<Role>,
    staff: Vec<Role>,
    plan: String,
}

pub struct Doc {
    id: u64,
    org: String,
    author: u64,
    folder_id: u64,
    title: String,
    staff: Vec<u64>,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    doc: Doc { id: id, tenant: org, actions: [Read, Print], collection: [List], team: staff },
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
}
