include!("../fixtures/docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader).limit(quota(100, "1h"));
}

pub fn check(subject: &Subject, doc: &Doc) {
    let _ = subject.can(doc::Read, doc);
}
