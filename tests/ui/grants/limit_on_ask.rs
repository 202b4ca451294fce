include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
    ask(doc::Read).approval(human()).limit(quota(5, "1h"));
}
