include!("../fixtures/docs_with_plans.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pro));
    deny(doc::Read).to(plan(Plan::Free));
}
