include!("../fixtures/docs.rs");

#[policy]
fn rules() {
    allow(doc::All).to(Role::Reader).limit(quota(100, "1h"));
}

pub fn check(subject: &Subject, doc: &Doc) {
    let _ = subject.explain(doc::Read, doc);
}
