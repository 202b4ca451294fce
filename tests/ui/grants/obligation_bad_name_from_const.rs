include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "Water mark";

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).obligations(VALUE);
}
