include!("../fixtures/docs.rs");

#[policy]
fn rules() {
    allow(doc::Read).to(Role::Reader);
}

pub fn check(subject: &Subject, doc: &Doc) {
    let _ = (subject, Membership::of("acme").row(doc::Read, doc.id));
}
