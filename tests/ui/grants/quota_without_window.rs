include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).limit(quota(100));
}
