include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "pwd otp";

#[policy]
fn rules() {
    allow(doc::Read).to(assurance(amr(VALUE)));
}
