include!("../fixtures/docs_in_folders.rs");
include!("../fixtures/viewer_rules.rs");

pub fn check(subject: &Subject, doc: &Doc) {
    let _ = subject.decide(doc::Read, doc);
}
