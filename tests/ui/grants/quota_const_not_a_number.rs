include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

mod limits {
    pub const READS: &str = "100";
}

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).limit(quota(limits::READS, "1h"));
}
