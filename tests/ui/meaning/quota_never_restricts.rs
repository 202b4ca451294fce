include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
    allow(doc::Read).to(Role::Admin).limit(quota(100, "1h"));
}
