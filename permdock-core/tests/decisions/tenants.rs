//! Allows stay inside the active tenant.

use permdock_core::prelude::*;
use serde::Serialize;

use crate::support::said;

struct User {
    id: u32,
    org: Option<u32>,
    roles: Vec<&'static str>,
    staff: Vec<&'static str>,
}

struct Row<Org> {
    id: u32,
    org: Org,
}

#[derive(Serialize)]
struct New {
    org: u32,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Viewer, Editor: Viewer],
    global_roles: [Support: Viewer, Root],

    file: Row<u32> {
        id: id,
        tenant: org,
        actions: [Read, Edit, Preview, Comment, Purge, Repair, Move(New { tenant: org })],
        collection: [List, Create(New { tenant: org })],
    },
    draft: Row<Option<u32>> { id: id, tenant: org, actions: [Read] },
    template: Row<u32> { id: id, tenant: none, actions: [Read] },
    report { collection: [Export] },
}

#[policy]
fn files() {
    allow([file::Read, file::List, draft::Read, template::Read, report::Export]).to(Role::Viewer);
    allow([file::Edit, file::Move]).to(Role::Editor);
    allow(file::Create).to(any_of([Role::Editor, Role::Root]));
    allow(file::Preview).to(anyone());
    allow(file::Comment).to(authenticated());
    allow(file::Purge).to(Role::Root);
    deny(file::Purge).when(|file, _| file.id == 0).named("kept");
    ask(file::Purge).when(|file, _| file.id == 9).approval(human());
    allow(file::Repair).to(all_of([Role::Support, Role::Editor]));
}

const OURS: Row<u32> = Row { id: 1, org: 1 };
const THEIRS: Row<u32> = Row { id: 1, org: 2 };

fn of(org: Option<u32>, roles: &[&'static str], staff: &[&'static str]) -> Subject {
    Subject::new(User { id: 1, org, roles: roles.to_vec(), staff: staff.to_vec() })
}

#[test]
fn roles_and_authenticated_stop_at_the_tenant_and_anyone_does_not() {
    let editor = of(Some(1), &["editor"], &[]);
    assert!(editor.can(file::Edit, &OURS) && editor.can(file::Comment, &OURS));
    assert_eq!(said(editor.decide(file::Edit, &THEIRS)), "editor: tenant-mismatch");
    assert!(!editor.can(file::Comment, &THEIRS));
    assert!(editor.can(file::Preview, &THEIRS));
    assert!(Subject::anonymous().can(file::Preview, &THEIRS));
}

#[test]
fn no_tenant_never_equals_no_tenant() {
    for (principal, row, expected) in [
        (Some(1), Some(1), "granted"),
        (Some(1), Some(2), "viewer: tenant-mismatch"),
        (Some(1), None, "viewer: tenant-mismatch"),
        (None, Some(1), "viewer: no-membership"),
        (None, None, "viewer: no-membership"),
    ] {
        let viewer = of(principal, &["viewer"], &[]);
        assert_eq!(said(viewer.decide(draft::Read, &Row { id: 1, org: row })), expected);
    }
}

#[test]
fn a_scoped_collection_needs_an_active_tenant_and_shared_resources_do_not() {
    let homeless = of(None, &["viewer"], &[]);
    assert!(of(Some(1), &["viewer"], &[]).can(file::List, ()));
    assert_eq!(said(homeless.decide(file::List, ())), "viewer: no-membership");
    assert!(homeless.can(template::Read, &THEIRS) && homeless.can(report::Export, ()));
    assert!(of(Some(1), &["viewer"], &[]).can(template::Read, &THEIRS));
}

#[test]
fn an_input_that_names_a_tenant_is_confined_too() {
    let editor = of(Some(1), &["editor"], &[]);
    assert!(editor.can(file::Create, &New { org: 1 }));
    assert_eq!(said(editor.decide(file::Create, &New { org: 2 })), "editor: tenant-mismatch");
    assert!(!of(None, &["editor"], &[]).can(file::Create, &New { org: 1 }));
    assert!(of(None, &[], &["root"]).can(file::Create, &New { org: 2 }));

    assert!(editor.can(file::Move, (&OURS, &New { org: 1 })));
    assert!(!editor.can(file::Move, (&OURS, &New { org: 2 })));
    assert!(!editor.can(file::Move, (&THEIRS, &New { org: 1 })));
}

#[test]
fn a_global_role_crosses_with_what_it_inherits_and_nothing_else() {
    assert!(of(None, &[], &["support"]).can(file::Read, &THEIRS));
    assert!(of(None, &[], &["support"]).can(draft::Read, &Row { id: 1, org: None }));

    let both = of(Some(1), &["editor"], &["support"]);
    assert!(both.can(file::Read, &THEIRS) && both.can(file::Repair, &OURS));
    assert!(!both.can(file::Edit, &THEIRS));
    assert!(!both.can(file::Repair, &THEIRS));
    assert!(!both.can(file::Comment, &THEIRS));
}

#[test]
fn a_role_counts_only_in_its_own_field() {
    assert_eq!(said(of(Some(1), &["root"], &[]).decide(file::Purge, &OURS)), "root: unknown-role");
    assert!(!of(Some(1), &[], &["editor"]).can(file::Edit, &OURS));
}

#[test]
fn denies_and_asks_hold_in_every_tenant() {
    let root = of(Some(1), &[], &["root"]);
    assert!(root.can(file::Purge, &THEIRS));
    assert_eq!(said(root.decide(file::Purge, &Row { id: 0, org: 2 })), "deny 'kept'");
    assert_eq!(said(root.decide(file::Purge, &Row { id: 9, org: 2 })), "ask");
}
