include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "2027-03-01T01:00:00+01:00";

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).valid_from("2027-03-01T00:00:00Z").valid_until(VALUE);
}
