include!("../fixtures/docs.rs");
include!("../fixtures/reads_a_doc.rs");

pub enum Plan {
    Pro,
}

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pro));
}
