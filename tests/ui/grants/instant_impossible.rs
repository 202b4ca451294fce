include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).valid_from("2027-01-01T00:00:00Z").valid_until("2027-02-29T00:00:00Z");
}
