//! Inputs that have the rows' tenant or team field, which the vocabulary does not mention.

use permdock_approvals::{MemoryStore, PermDock, Refusal};
use permdock_core::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::said;

struct User {
    id: u32,
    org_id: u32,
    staff: Option<Role>,
}

struct Doc {
    id: u32,
    org_id: u32,
    team: &'static str,
}

#[derive(Serialize)]
struct New {
    org_id: u32,
}

#[derive(Serialize)]
struct OrgId(u32);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    org_id: Option<Option<OrgId>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    team: Option<&'static str>,
}

#[derive(Serialize)]
struct Flat {
    #[serde(flatten)]
    new: New,
}

#[derive(Serialize)]
enum Source {
    Blank { org_id: u32 },
    Copy(New),
}

#[derive(Serialize, Deserialize)]
struct Hidden {
    #[serde(skip_serializing)]
    #[allow(dead_code, reason = "only its name is checked")]
    org_id: u32,
}

#[derive(Serialize)]
struct Mention {
    guest: New,
}

#[derive(Serialize)]
struct Note {
    id: u32,
    meta: New,
}

define_permissions! {
    principal: User { id: id, tenant: org_id, roles: none, global_roles: staff },
    roles: [Editor],
    global_roles: [Root],
    doc: Doc {
        id: id,
        tenant: org_id,
        team: team,
        actions: [Update(Change), Mention(Mention)],
        collection: [
            Create(New), Flatten(Flat), Start(Source), Import(Vec<New>), Post(Value), Hide(Hidden),
            Propose(New), Offer(New { tenant: none }),
        ],
    },
    note: Note { id: id, tenant: meta.org_id, collection: [Create(Note), Draft(New)] },
}

#[policy]
fn docs() {
    allow([doc::All, note::All]).to(any_of([Role::Editor, Role::Root]));
    ask(doc::Propose).approval(human());
}

const DOC: Doc = Doc { id: 1, org_id: 1, team: "design" };

fn editor_by(membership: Membership) -> Subject {
    Subject::new(User { id: 1, org_id: 1, staff: None })
        .with_memberships([membership.roles([Role::Editor])])
}

fn editor() -> Subject {
    editor_by(Membership::of(1))
}

#[test]
fn no_shape_of_input_creates_a_row_in_another_tenant() {
    let ann = editor();
    for (org_id, own) in [(1, true), (2, false), (11, false)] {
        let new = || New { org_id };
        let answers = [
            ann.can(doc::Create, &new()),
            ann.can(doc::Flatten, &Flat { new: new() }),
            ann.can(doc::Start, &Source::Blank { org_id }),
            ann.can(doc::Start, &Source::Copy(new())),
            ann.can(doc::Import, &vec![New { org_id: 1 }, new()]),
            ann.can(doc::Post, &json!({ "org_id": org_id })),
            ann.can(note::Create, &Note { id: 7, meta: new() }),
            ann.can(note::Draft, &new()),
        ];
        assert_eq!(answers, [own; 8], "{org_id}");
    }
    assert_eq!(said(ann.decide(doc::Create, &New { org_id: 2 })), "editor: tenant-mismatch");
}

#[test]
fn a_change_moves_no_row_out_of_the_tenant() {
    let can = |org_id| editor().can(doc::Update, (&DOC, &Change { org_id, team: None }));
    assert!(can(None) && can(Some(Some(OrgId(1)))));
    assert!(!can(Some(Some(OrgId(2)))));
    assert!(!can(Some(None)));
}

#[test]
fn a_team_role_moves_no_row_out_of_the_team() {
    let designer = editor_by(Membership::of(1).team("design"));
    let to = |team| Change { team, org_id: None };
    assert!(designer.can(doc::Update, (&DOC, &to(None))));
    assert!(designer.can(doc::Update, (&DOC, &to(Some("design")))));
    assert!(!designer.can(doc::Update, (&DOC, &to(Some("sales")))));
    assert!(editor().can(doc::Update, (&DOC, &to(Some("sales")))));
}

#[test]
fn a_tenant_that_cannot_be_read_is_not_the_callers() {
    assert!(!editor().can(doc::Hide, &Hidden { org_id: 2 }));
    assert!(!editor().can(doc::Post, &json!({ "org_id": { "id": 2 } })));
}

#[test]
fn a_field_of_that_name_elsewhere_in_the_input_means_nothing() {
    assert!(editor().can(doc::Mention, (&DOC, &Mention { guest: New { org_id: 2 } })));
    assert!(editor().can(doc::Post, &json!({ "title": "Plan" })));
}

#[test]
fn the_vocabulary_can_say_that_the_field_means_something_else() {
    assert!(editor().can(doc::Offer, &New { org_id: 2 }));
}

#[tokio::test]
async fn a_global_role_asks_the_tenant_that_the_input_names() {
    let root = Subject::new(User { id: 9, org_id: 1, staff: Some(Role::Root) });
    let permdock = PermDock::new(MemoryStore::new());
    let refusal = permdock.enforce(&root, doc::Propose, &New { org_id: 2 }).await;
    let Err(Refusal::ApprovalRequired(request)) = refusal else { panic!("{refusal:?}") };
    assert_eq!(request.tenant(), Some("2"));
}
