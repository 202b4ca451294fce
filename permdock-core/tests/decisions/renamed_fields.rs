//! Field-level grants on structs whose members serde renames, or reads `null` into.

use permdock_core::prelude::*;
use permdock_core::{Fields, Permission};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::support::{User, json, said, user};

fn as_text<S: Serializer>(day: &Option<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    day.map(|day| day.to_string()).serialize(serializer)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Task {
    #[serde(skip)]
    id: u32,
    due_date: Option<u32>,
    #[serde(serialize_with = "as_text")]
    start_date: Option<u32>,
    #[serde(rename = "headline", skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(rename = "title", skip_serializing_if = "Option::is_none")]
    private_title: Option<String>,
}

/// Tells `null` from a missing member, and writes it as `null` again.
mod clearable {
    use super::*;

    type Field = Option<Option<u32>>;

    pub fn serialize<S: Serializer>(field: &Field, serializer: S) -> Result<S::Ok, S::Error> {
        field.flatten().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Field, D::Error> {
        Option::deserialize(deserializer).map(Some)
    }
}

#[derive(Serialize, Deserialize)]
struct Patch {
    title: String,
    #[serde(default, with = "clearable", skip_serializing_if = "Option::is_none")]
    owner: Option<Option<u32>>,
    #[serde(default, serialize_with = "as_text")]
    day: Option<u32>,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Planner, Writer],
    task: Task { id: id, actions: [Read], collection: [Create(Task), Amend(Patch)] },
}

#[policy]
fn tasks() {
    allow([task::Read, task::Create]).to(Role::Planner).fields([due_date, start_date]);
    allow([task::Read, task::Create, task::Amend]).to(Role::Writer).fields([title]);
}

fn subject(role: &'static str) -> Subject {
    Subject::new(user(&[role]))
}

fn whole() -> Task {
    let (title, private_title) = (Some("Plan".into()), Some("Layoffs".into()));
    Task { id: 1, due_date: Some(2), start_date: Some(1), title, private_title }
}

fn fields<P: Permission>(decision: Decision<'_, P>) -> Fields {
    let Decision::Granted(granted) = decision else { panic!("{decision}") };
    granted.fields()
}

#[test]
fn an_input_may_set_a_renamed_field() {
    let create = |role, task| said(subject(role).decide(task::Create, &task));
    let dates = || Task { due_date: Some(2), start_date: Some(1), ..Task::default() };
    assert_eq!(create("planner", dates()), "granted");
    assert_eq!(create("writer", dates()), "no-grant for `dueDate`");
    assert_eq!(create("writer", Task { title: whole().title, ..Task::default() }), "granted");
}

#[test]
fn a_renamed_field_survives_redaction() {
    let (planner, task) = (subject("planner"), whole());
    let covered = fields(planner.decide(task::Read, &task));
    assert_eq!(covered.redact(&task).unwrap(), json!({ "dueDate": 2, "startDate": "1" }));
    assert!(covered.covers("due_date") && covered.covers("dueDate") && !covered.covers("title"));
    assert_eq!(json(&covered), json!(["dueDate", "startDate"]));
}

#[test]
fn a_field_that_took_a_covered_name_is_not_covered() {
    let writer = subject("writer");
    let seen = |task| fields(writer.decide(task::Read, &task)).redact(&task).unwrap();
    assert_eq!(seen(whole()), json!({ "headline": "Plan" }));
    assert_eq!(seen(Task { title: None, ..whole() }), json!({}));
    let private = Task { private_title: whole().private_title, ..Task::default() };
    assert_eq!(said(writer.decide(task::Create, &private)), "no-grant for `title`");
}

#[test]
fn the_fields_of_one_row_redact_another_that_skips_less() {
    let (writer, blank) = (subject("writer"), Task::default());
    let covered = fields(writer.decide(task::Read, &blank));
    assert_eq!(covered.redact(&whole()).unwrap(), json!({ "headline": "Plan" }));
}

#[test]
fn a_null_that_differs_from_a_missing_member_is_set() {
    let amend = |body| {
        let patch: Patch = serde_json::from_value(body).unwrap();
        said(subject("writer").decide(task::Amend, &patch))
    };
    assert_eq!(amend(json!({ "title": "a", "day": null })), "granted");
    assert_eq!(amend(json!({ "title": "a", "owner": null })), "no-grant for `owner`");
}
