include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    allow(doc::List).to(Role::Reader).fields([id, title]);
}
