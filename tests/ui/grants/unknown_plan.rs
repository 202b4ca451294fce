include!("../fixtures/docs_with_plans.rs");
include!("../fixtures/reads_a_doc.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pr));
}
