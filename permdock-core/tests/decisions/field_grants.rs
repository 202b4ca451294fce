//! Allows that cover only some fields, of a row or of an input.

use std::collections::BTreeMap;

use permdock_approvals::{MemoryStore, PermDock};
use permdock_core::prelude::*;
use permdock_core::{Fields, Permission};
use serde::Serialize;
use serde_json::json;

use crate::support::{User, json, said, user};

#[derive(Serialize)]
pub struct Employee {
    id: &'static str,
    name: &'static str,
    salary: u32,
    r#type: &'static str,
}

#[derive(Serialize)]
pub struct Change {
    name: Option<&'static str>,
    salary: Option<f64>,
    manager: Option<Option<u32>>,
}

#[derive(Serialize)]
pub struct Hire {
    name: &'static str,
    #[serde(flatten)]
    extra: BTreeMap<&'static str, Option<u32>>,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Peer, Payroll, Boss],
    employee: Employee {
        id: id,
        actions: [Read, Export, Update(Change), Correct(Change)],
        collection: [Create(Hire)],
    },
}

#[policy]
fn employees() {
    allow(employee::Read).to(Role::Peer).fields([name, r#type]);
    allow(employee::Read)
        .to(Role::Payroll)
        .when(|employee, user| employee.id != user.id)
        .fields([id, salary]);
    allow([employee::Read, employee::Update, employee::Correct]).to(Role::Boss);
    allow([employee::Update, employee::Create]).to(Role::Peer).fields([name]);
    allow(employee::Update).to(Role::Payroll).fields([salary]).approval(human());

    ask(employee::Correct).named("check").approval(human());
    allow(employee::Correct).to(Role::Peer).fields([name]).waives("check");

    allow(employee::Export).to(Role::Peer).fields([name]).limit(quota(1_000, "1h"));
    allow(employee::Export).to(Role::Payroll).fields([name, salary]).limit(quota(3, "1h"));
    allow(employee::Export).to(Role::Boss).limit(quota(50, "1h"));
}

const BOB: Employee = Employee { id: "bob", name: "Bob", salary: 70, r#type: "staff" };
const NOTHING: Change = Change { name: None, salary: None, manager: None };

fn subject(roles: &[&'static str]) -> Subject {
    Subject::new(user(roles))
}

fn fields<P: Permission>(decision: Decision<'_, P>) -> Fields {
    let Decision::Granted(granted) = decision else { panic!("{decision}") };
    granted.fields()
}

#[test]
fn matching_allows_add_up() {
    let seen = |roles, row| fields(subject(roles).decide(employee::Read, row)).redact(row).unwrap();
    assert_eq!(seen(&["peer"], &BOB), json!({ "name": "Bob", "type": "staff" }));
    assert_eq!(seen(&["payroll"], &BOB), json!({ "id": "bob", "salary": 70 }));
    assert_eq!(seen(&["peer", "payroll"], &BOB), json(&BOB));
    assert_eq!(seen(&["peer", "payroll"], &Employee { id: "ann", ..BOB }), seen(&["peer"], &BOB));
    assert_eq!(seen(&["peer", "boss"], &BOB), json(&BOB));
}

#[test]
fn a_decision_says_what_it_covers() {
    let (peer, boss) = (subject(&["peer"]), subject(&["boss"]));
    let some = fields(peer.decide(employee::Read, &BOB));
    assert!(some.covers("name") && !some.covers("salary") && !some.is_all());
    assert_eq!(some.redact(&[BOB]).unwrap(), json!({}));
    assert_eq!(json(peer.decide(employee::Read, &BOB))["fields"], json!(["name", "type"]));
    assert!(fields(boss.decide(employee::Read, &BOB)).is_all());
    assert_eq!(json(boss.decide(employee::Read, &BOB)).get("fields"), None);
}

#[test]
fn an_input_may_set_only_covered_fields() {
    let update = |roles, change| said(subject(roles).decide(employee::Update, (&BOB, &change)));
    let both = || Change { name: Some("Rob"), salary: Some(1.0), ..NOTHING };
    assert_eq!(update(&["peer"], Change { name: Some("Rob"), ..NOTHING }), "granted");
    assert_eq!(update(&["peer"], both()), "no-grant for `salary`");
    assert_eq!(update(&["payroll"], both()), "no-grant for `name`");
    assert_eq!(update(&["peer", "payroll"], both()), "ask");
    assert_eq!(update(&["peer", "boss"], both()), "granted");
    assert!(!subject(&["peer"]).can(employee::Update, (&BOB, &both())));
}

#[test]
fn a_value_that_is_null_in_json_is_still_set() {
    let update = |change| said(subject(&["peer"]).decide(employee::Update, (&BOB, &change)));
    assert_eq!(update(Change { manager: Some(None), ..NOTHING }), "no-grant for `manager`");
    assert_eq!(update(Change { salary: Some(f64::NAN), ..NOTHING }), "no-grant for `salary`");
    assert_eq!(update(NOTHING), "granted");
}

#[test]
fn flattened_members_are_checked_too() {
    let hire = |salary| Hire { name: "Cy", extra: [("salary", salary)].into() };
    assert!(subject(&["peer"]).can(employee::Create, &hire(None)));
    assert_eq!(
        said(subject(&["peer"]).decide(employee::Create, &hire(Some(9)))),
        "no-grant for `salary`"
    );
}

#[test]
fn a_wider_allow_does_not_stretch_a_waiver() {
    let correct =
        |change| said(subject(&["peer", "boss"]).decide(employee::Correct, (&BOB, &change)));
    assert_eq!(correct(Change { name: Some("Rob"), ..NOTHING }), "granted");
    assert_eq!(correct(Change { salary: Some(1.0), ..NOTHING }), "no-grant for `salary`");
}

#[tokio::test]
async fn a_generous_quota_on_one_field_is_not_lent_to_another() {
    let permdock = PermDock::new(MemoryStore::new());
    let left = async |roles| {
        let subject = subject(roles);
        let informed = permdock.inform(&subject, &[Check::new(employee::Export, &BOB)]).await;
        json(informed.unwrap().decide(employee::Export, &BOB))["quota"]["remaining"].clone()
    };
    assert_eq!(left(&["peer"]).await, 999);
    assert_eq!(left(&["peer", "payroll"]).await, 2);
    assert_eq!(left(&["peer", "boss"]).await, 49);
    assert_eq!(left(&["payroll", "boss"]).await, 49);
}
