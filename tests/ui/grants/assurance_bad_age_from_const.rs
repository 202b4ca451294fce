include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

const VALUE: &str = "0m";

#[policy]
fn rules() {
    allow(doc::Read).to(assurance(max_age(VALUE)));
}
