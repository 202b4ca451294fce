include!("../fixtures/doc_types.rs");
include!("../fixtures/viewer_rules.rs");
include!("../fixtures/lists_docs.rs");

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Admin: Reader],
    folder { relations: [Viewer] },
    doc: Doc {
        id: id,
        tenant: org,
        actions: [Read, Print],
        collection: [List],
        links: [parent: foldr = row.folder_id],
        relations: [Editor = row.author, Viewer = stored | Editor | parent.Viewer],
    },
}
