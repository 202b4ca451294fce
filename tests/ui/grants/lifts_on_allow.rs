include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    deny(doc::Read).when(|doc, _| doc.sealed).named("sealed");
    allow(doc::Read).to(Role::Reader).lifts("sealed");
}
