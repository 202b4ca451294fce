include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    deny(doc::Read).when(|doc, _| doc.sealed).named("sealed");
    break_glass(doc::Read).purposes("emergency").lifts("sealed");
}
