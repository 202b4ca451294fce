//! What a granted call owes.

use permdock_core::Obligation;
use permdock_core::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::support::{DOC, Doc, User, json, user};

#[derive(Serialize)]
struct Retention {
    days: u32,
}

const RETENTION: Retention = Retention { days: 30 };

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Viewer, Auditor, Admin],
    doc: Doc { id: id, actions: [Export] },
}

#[policy]
fn docs() {
    allow(doc::Export).to(Role::Admin);
    allow(doc::Export).to(Role::Viewer).obligations(["watermark", ("retain", RETENTION), notify()]);
    allow(doc::Export)
        .to(Role::Auditor)
        .when(|doc, _| doc.locked)
        .obligations(["watermark", review()]);
    allow(doc::All).to(Role::Auditor).obligations("log");
}

fn owed(roles: &[&'static str], doc: Doc) -> Vec<&'static str> {
    let subject = Subject::new(user(roles));
    let Decision::Granted(granted) = subject.decide(doc::Export, &doc) else { panic!("{roles:?}") };
    granted.obligations().iter().map(Obligation::name).collect()
}

#[test]
fn every_matching_allow_adds_its_own_once() {
    assert_eq!(owed(&["admin"], DOC), [""; 0]);
    assert_eq!(owed(&["admin", "viewer"], DOC), ["watermark", "retain", "notify"]);
    assert_eq!(owed(&["auditor"], DOC), ["log"]);
    assert_eq!(
        owed(&["viewer", "auditor"], Doc { locked: true, ..DOC }),
        ["watermark", "retain", "notify", "review", "log"]
    );
}

#[test]
fn they_are_in_the_json_and_the_text() {
    let viewer = Subject::new(user(&["viewer"]));
    let decision = viewer.decide(doc::Export, &DOC);
    assert_eq!(
        json(&decision)["obligations"],
        json!([
            { "kind": "app", "name": "watermark" },
            { "kind": "app", "name": "retain", "detail": { "days": 30 } },
            { "kind": "notify" },
        ])
    );
    assert!(decision.to_string().ends_with("; obligations: watermark, retain, notify"));
}
