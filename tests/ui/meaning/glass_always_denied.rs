include!("../fixtures/docs.rs");
include!("../fixtures/lists_docs.rs");

#[policy]
fn rules() {
    deny(doc::Read).named("sealed");
    break_glass(doc::Read).to(Role::Admin).purposes("emergency");
}
