use permdock_core::prelude::*;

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
    sealed: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    doc: Doc {
        id: id,
        tenant: org,
        actions: [Read, Print],
        collection: [List],
    },
}

#[policy]
fn rules() {
    allow(doc::Read).to(assurance(max_age("0m")));
}

pub fn may_read(subject: &Subject, doc: &Doc) -> bool {
    subject.can(doc::Read, doc)
}

fn main() {}
