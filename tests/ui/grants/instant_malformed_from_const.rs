include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "2027-03-01";

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).valid_from(VALUE);
}
