include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::All).to(authenticated());
    allow(doc::Read).to(Role::Reader).fields([id, title]);
}
