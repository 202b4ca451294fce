include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

pub struct Stamp;

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).obligations(("watermark", Stamp));
}
