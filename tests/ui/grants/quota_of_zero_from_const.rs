include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

const VALUE: u32 = 0;

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).limit(quota(VALUE, "1h"));
}
