include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

const VALUE: u32 = 80;

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).limit(quota(50, "1h").alert_at(VALUE));
}
