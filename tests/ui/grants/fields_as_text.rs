include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).fields(["title"]);
}
