include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).valid_until(1_800_000_000);
}
