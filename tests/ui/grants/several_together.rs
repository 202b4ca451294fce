include!("../fixtures/docs_with_plans.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(plan(Plan::Pr));
    allow(doc::Print).to(Role::Reader).fields([titel]).limit(quota(0, "1h"));
    break_glass(doc::Read).to(Role::Admin);
}
