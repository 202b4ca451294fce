include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "watermark";

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).obligations(["watermark", (VALUE, 2)]);
}
