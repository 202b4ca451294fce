include!("../fixtures/docs_in_folders.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(relation(folder::Viewer));
}
