//! The trace, and decisions as text and as JSON.

use std::cell::Cell;

use permdock_core::RuleRef;
use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{DOC, Doc, User, json, token, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Viewer, Editor: Viewer, Owner: Editor, Guest],
    doc: Doc { id: id, actions: [Read, Update, Purge, Count] },
}

thread_local!(static RUNS: Cell<u32> = const { Cell::new(0) });

fn counted(_: &Doc, _: &User) -> bool {
    RUNS.replace(RUNS.get() + 1) < u32::MAX
}

#[policy]
fn docs() {
    allow(doc::Read).to(Role::Viewer);
    allow(doc::Update)
        .to(Role::Editor)
        .when(|doc, user| doc.owner == user.id)
        .named("own-documents-only");
    allow(doc::Update).to(Role::Owner);
    deny(doc::Update).to(Role::Editor).when(|doc, _| doc.locked).named("lock");
    ask(doc::Update).when(|doc, _| doc.size > 100).named("large").approval(human());
    allow(doc::Update).to(Role::Guest).when(|doc, _| doc.size == 101).waives("large");
    allow(doc::Count).to(Role::Viewer).when(counted);
}

#[policy]
fn wildcards() {
    deny(doc::All).when(|doc, _| doc.id == 13).named("unlucky");
    deny(All).when(|_, user| user.id == "banned");
}

const LOCKED: Doc = Doc { locked: true, ..DOC };
const LARGE: Doc = Doc { size: 500, ..DOC };

/// The line of this file that starts with `text`, or the first of several.
fn line(text: &str) -> u32 {
    let mut lines = include_str!("explain.rs").lines();
    lines.position(|line| line.trim_start().starts_with(text)).unwrap() as u32 + 1
}

fn lines(rules: &[RuleRef]) -> Vec<u32> {
    assert!(rules.iter().all(|rule| rule.file == file!()), "{rules:?}");
    rules.iter().map(|rule| rule.line).collect()
}

/// The compiler chooses the spacing around a closure's bars.
fn tight(text: &str) -> String {
    text.replace("| ", "|").replace(" |", "|")
}

fn subject(roles: &[&'static str]) -> Subject {
    Subject::new(user(roles))
}

#[test]
fn a_deny_is_traced_with_the_allows_that_it_overrode() {
    let trace = subject(&["owner"]).explain(doc::Update, &LOCKED).trace;
    assert_eq!(trace.evaluated, 7);
    assert_eq!(
        lines(&trace.allows),
        [line("allow(doc::Update)"), line("allow(doc::Update).to(Role::Owner)")]
    );
    assert_eq!(lines(&trace.denies), [line("deny(doc::Update)")]);
    assert_eq!((trace.denies[0].name, trace.denies[0].role), (Some("lock"), Some("editor")));
    assert_eq!(trace.asks, []);
    let [skipped] = &trace.skipped[..] else { panic!("{trace}") };
    assert_eq!((skipped.why, skipped.rule.role), ("role", Some("guest")));
    assert_eq!(skipped.rule.line, line("allow(doc::Update).to(Role::Guest)"));
}

#[test]
fn wildcards_are_traced_where_they_are_written() {
    let banned = Subject::new(User { id: "banned", roles: vec!["viewer"] });
    let trace = banned.explain(doc::Read, &Doc { id: 13, ..DOC }).trace;
    assert_eq!(lines(&trace.denies), [line("deny(doc::All)"), line("deny(All)")]);
    assert!(trace.denies.iter().all(|rule| rule.permission == "doc.read"));
}

#[test]
fn a_false_condition_is_a_denial_and_not_a_skip() {
    let (editor, theirs) = (subject(&["editor"]), Doc { owner: "bob", ..DOC });
    let explained = editor.explain(doc::Update, &theirs);
    assert_eq!(explained.trace.allows, []);
    let skipped: Vec<_> = explained.trace.skipped.iter().map(|one| one.rule.role).collect();
    assert_eq!(skipped, [Some("owner"), Some("guest")]);
    assert_eq!(json(&explained)["denials"], json!([{ "role": "editor", "reason": "condition" }]));
}

#[test]
fn an_ask_is_listed_unless_it_is_waived() {
    let subject = subject(&["editor", "guest"]);
    assert_eq!(lines(&subject.explain(doc::Update, &LARGE).trace.asks), [line("ask(doc::Update)")]);
    let trace = subject.explain(doc::Update, &Doc { size: 101, ..DOC }).trace;
    assert_eq!(trace.asks, []);
    assert!(trace.to_string().contains("matched, approval waived"), "{trace}");
}

#[test]
fn explain_is_decide_plus_a_trace() {
    for subject in [subject(&["owner"]), subject(&["viewer", "odd"]), Subject::anonymous()] {
        for row in [DOC, LOCKED, LARGE] {
            let mut explained = json(subject.explain(doc::Update, &row));
            assert!(explained.as_object_mut().unwrap().remove("trace").is_some());
            assert_eq!(explained, json(subject.decide(doc::Update, &row)));
        }
    }
}

#[test]
fn a_decision_that_is_not_read_evaluates_once_and_stays_off_the_heap() {
    let viewer = subject(&["viewer"]);
    let used = allocation_counter::measure(|| {
        assert!(matches!(viewer.decide(doc::Count, &DOC), Decision::Granted(_)));
    });
    assert_eq!((RUNS.get(), used.count_total), (1, 0));
}

#[test]
fn each_outcome_prints_as_one_line() {
    let (editor, file) = (subject(&["editor"]), file!());
    assert_eq!(
        editor.decide(doc::Read, &DOC).to_string(),
        format!("doc.read is granted by allow to viewer at {file}:{}", line("allow(doc::Read)"))
    );
    assert_eq!(
        editor.decide(doc::Update, &LARGE).to_string(),
        format!("doc.update needs approval, by ask 'large' at {file}:{}", line("ask(doc::Update)"))
    );
    assert_eq!(
        editor.decide(doc::Update, &LOCKED).to_string(),
        "doc.update is denied (editor: deny 'lock'); alternatives: doc.read, doc.count"
    );
    assert_eq!(
        subject(&["a\n\u{1b}b"]).decide(doc::Purge, &DOC).to_string(),
        r"doc.purge is denied (a\n\u{1b}b: unknown-role)"
    );
}

#[test]
fn an_explanation_prints_every_rule_in_order() {
    let at = |text| format!("at {}:{}", file!(), line(text));
    let expected = [
        "doc.read is denied (guest: no-grant)".to_owned(),
        "3 rules evaluated".to_owned(),
        format!("  allow to viewer {}: not for this subject", at("allow(doc::Read)")),
        format!("  deny 'unlucky' {}: condition false", at("deny(doc::All)")),
        "    when |doc, _| doc.id == 13".to_owned(),
        format!("  deny {}: condition false", at("deny(All)")),
        "    when |_, user| user.id == \"banned\"".to_owned(),
    ];
    let printed = subject(&["guest"]).explain(doc::Read, &DOC).to_string();
    assert_eq!(tight(&printed), tight(&expected.join("\n")));
}

#[test]
fn each_outcome_has_its_json() {
    let editor = subject(&["editor"]);
    assert_eq!(
        json(editor.decide(doc::Read, &DOC)),
        json!({
            "outcome": "granted",
            "subject": { "principal": { "id": "ann", "roles": ["editor"] } },
            "matched": {
                "effect": "allow", "role": "viewer", "permission": "doc.read",
                "file": file!(), "line": line("allow(doc::Read)"),
            },
            "token": token(editor.decide(doc::Read, &DOC)).to_string(),
        })
    );
    assert_eq!(
        json(editor.decide(doc::Update, &LOCKED)),
        json!({
            "outcome": "denied",
            "permission": "doc.update",
            "denials": [{ "role": "editor", "reason": "deny", "detail": { "name": "lock" } }],
            "alternatives": ["doc.read", "doc.count"],
        })
    );
    let mut ask = json(editor.decide(doc::Update, &LARGE));
    ask["grant"]["where"] = tight(ask["grant"]["where"].as_str().unwrap()).into();
    assert_eq!(
        ask,
        json!({
            "outcome": "approval-required",
            "grant": {
                "effect": "ask", "role": null, "permission": "doc.update", "name": "large",
                "where": tight("|doc, _| doc.size > 100"),
                "file": file!(), "line": line("ask(doc::Update)"),
            },
            "reason": "human",
            "token": token(editor.decide(doc::Update, &LARGE)).to_string(),
        })
    );
}

#[test]
fn a_trace_has_its_json() {
    let skipped = json!({
        "effect": "allow", "role": "viewer", "permission": "doc.read",
        "file": file!(), "line": line("allow(doc::Read)"), "why": "role",
    });
    assert_eq!(
        json(subject(&[]).explain(doc::Read, &DOC))["trace"],
        json!({ "evaluated": 3, "allows": [], "denies": [], "asks": [], "skipped": [skipped] })
    );
}
