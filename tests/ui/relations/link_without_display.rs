use permdock_core::prelude::*;

include!("../fixtures/viewer_rules.rs");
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
    folder_id: Vec<u64>,
    title: String,
    sealed: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    folder { relations: [Viewer] },
    doc: Doc {
        id: id,
        tenant: org,
        actions: [Read, Print],
        collection: [List],
        links: [parent: folder = row.folder_id],
        relations: [Editor = row.author, Viewer = stored | Editor | parent.Viewer],
    },
}
