//! Breaking the glass lifts the denies that its rule names, and nothing else.

use permdock_core::prelude::*;
use serde_json::json;

use crate::support::{json, said};

pub struct Medic {
    id: u32,
    ward: u32,
    roles: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Chart {
    id: u32,
    ward: u32,
    sealed: bool,
    erased: bool,
    famous: bool,
}

define_permissions! {
    principal: Medic { id: id, tenant: ward, roles: roles },
    roles: [Nurse, Doctor, Porter],
    chart: Chart { id: id, tenant: ward, actions: [Read, Amend] },
}

#[policy]
fn charts() {
    allow(chart::All).to(any_of([Role::Nurse, Role::Doctor]));
    deny(chart::All).when(|chart, _| chart.sealed).named("sealed");
    deny(chart::Read).when(|chart, _| chart.erased).named("erased");
    ask(chart::Read).when(|chart, _| chart.famous).approval(human());
    break_glass(chart::Read)
        .to(Role::Doctor)
        .purposes(["treatment", "triage"])
        .lifts("sealed")
        .fields([id])
        .obligations([notify(), review()]);
    break_glass(chart::Amend).to(Role::Porter).purposes("fire");
}

const OPEN: Chart = Chart { id: 1, ward: 1, sealed: false, erased: false, famous: false };
const SEALED: Chart = Chart { sealed: true, ..OPEN };

fn medic(role: &'static str) -> Subject {
    Subject::new(Medic { id: 1, ward: 1, roles: vec![role] })
}

fn in_emergency(role: &'static str) -> Subject {
    medic(role).break_glass("triage", "unconscious")
}

#[test]
fn it_grants_on_its_own_terms() {
    let explained = json(in_emergency("doctor").explain(chart::Read, &SEALED));
    assert_eq!(explained["matched"]["effect"], "break_glass");
    assert_eq!(explained["trace"]["denies"][0]["name"], "sealed");
    assert_eq!(explained["fields"], json!(["id"]));
    assert_eq!(
        explained["obligations"],
        json!([{ "kind": "notify" }, { "kind": "review" }, { "kind": "justify", "reason": "unconscious" }])
    );
}

#[test]
fn intact_glass_changes_nothing() {
    assert_eq!(said(medic("doctor").decide(chart::Read, &SEALED)), "deny 'sealed'");
    let explained = json(medic("doctor").explain(chart::Read, &OPEN));
    assert_eq!((&explained["outcome"], explained.get("obligations")), (&json!("granted"), None));
    assert_eq!(explained["trace"]["skipped"][0]["why"], "break-glass-inactive");
}

#[test]
fn it_needs_a_listed_purpose_and_a_reason() {
    let read = |purpose, reason| {
        said(medic("doctor").break_glass(purpose, reason).decide(chart::Read, &SEALED))
    };
    assert_eq!(read("treatment", "stroke"), "granted");
    assert_eq!(read("fire", "smoke"), "deny 'sealed', purpose");
    assert_eq!(read("", "stroke"), "deny 'sealed', purpose");
    assert_eq!(read("triage", " \n"), "deny 'sealed', reason-required");
}

#[test]
fn it_lifts_nothing_else() {
    let read = |subject: Subject, chart| said(subject.decide(chart::Read, &chart));
    let doctor = || in_emergency("doctor");
    assert_eq!(read(doctor(), Chart { erased: true, ..SEALED }), "deny 'erased'");
    assert_eq!(read(doctor(), Chart { famous: true, ..SEALED }), "ask");
    assert!(!doctor().can(chart::Read, &Chart { ward: 2, ..SEALED }));
    assert_eq!(read(doctor().with_actor(Actor::agent("bot")), SEALED), "no-delegation");
    assert_eq!(said(doctor().decide(chart::Amend, &SEALED)), "deny 'sealed'");
    assert_eq!(read(in_emergency("nurse"), SEALED), "deny 'sealed'");
    assert_eq!(read(Subject::anonymous().break_glass("triage", "help"), SEALED), "anonymous");
}

#[test]
fn without_lifts_it_only_allows() {
    let porter = medic("porter").break_glass("fire", "evacuating");
    assert!(porter.can(chart::Amend, &OPEN));
    assert!(!porter.can(chart::Amend, &SEALED));
    assert_eq!(said(medic("porter").decide(chart::Amend, &OPEN)), "porter: no-grant");
}
