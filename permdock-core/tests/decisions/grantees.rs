//! Whom a rule is for.

use permdock_core::Permission;
use permdock_core::prelude::*;

use crate::support::{User, said, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [
        Reader,
        Writer: Reader,
        Auditor,
        Lead: Writer + Auditor,
        Suspended,
        OnCall,
        #[name = "org:owner"] Owner: Lead,
    ],
    page { collection: [Read, Write, Audit, Either, Both, Nested, Public, SignedIn, Unused] },
    #[name = "bills"]
    billing { collection: [#[name = "close-out"] Close, SendReminder] },
}

#[policy]
fn pages() {
    allow(page::Read).to(Role::Reader);
    allow(page::Write).to(Role::Writer);
    deny(page::Write).to(Role::Suspended).named("suspended");
    allow(page::Audit).to(Role::Auditor);
    deny(page::Audit).to(all_of([Role::Writer, Role::OnCall]));
    allow(page::Either).to(any_of([Role::Writer, Role::Auditor]));
    allow(page::Both).to(all_of([Role::Writer, Role::Auditor]));
    allow(page::Nested).to(all_of([Role::OnCall, any_of([Role::Writer, Role::Auditor])]));
    allow(page::Public).to(anyone());
    allow(page::SignedIn).to(authenticated());
    allow(billing::Close).to(Role::Owner);
}

fn with(roles: &[&'static str]) -> Subject {
    Subject::new(user(roles))
}

#[test]
fn roles_inherit_from_every_parent_and_never_from_children() {
    for (role, expected) in [
        ("reader", [true, false, false]),
        ("writer", [true, true, false]),
        ("auditor", [false, false, true]),
        ("lead", [true, true, true]),
        ("org:owner", [true, true, true]),
    ] {
        let ann = with(&[role]);
        let held = [ann.can(page::Read, ()), ann.can(page::Write, ()), ann.can(page::Audit, ())];
        assert_eq!(held, expected, "{role}");
    }
}

#[test]
fn any_of_and_all_of_combine() {
    for (roles, expected) in [
        (&[][..], [false, false, false]),
        (&["on_call"], [false, false, false]),
        (&["writer"], [true, false, false]),
        (&["auditor", "on_call"], [true, false, true]),
        (&["writer", "auditor"], [true, true, false]),
        (&["lead", "on_call"], [true, true, true]),
    ] {
        let ann = with(roles);
        let held = [ann.can(page::Either, ()), ann.can(page::Both, ()), ann.can(page::Nested, ())];
        assert_eq!(held, expected, "{roles:?}");
    }
    assert_eq!(said(with(&["writer"]).decide(page::Both, ())), "writer: no-grant");
}

#[test]
fn anyone_includes_the_anonymous_and_authenticated_does_not() {
    assert!(Subject::anonymous().can(page::Public, ()));
    assert_eq!(said(Subject::anonymous().decide(page::SignedIn, ())), "anonymous");
    assert!(with(&[]).can(page::Public, ()));
    assert!(with(&["unknown"]).can(page::SignedIn, ()));
}

#[test]
fn a_permission_without_rules_is_denied() {
    assert_eq!(said(with(&["org:owner"]).decide(page::Unused, ())), "org:owner: no-grant");
}

#[test]
fn a_deny_wins_and_follows_inheritance() {
    let suspended = with(&["org:owner", "suspended"]);
    assert_eq!(said(suspended.decide(page::Write, ())), "suspended: deny 'suspended'");
    assert!(suspended.can(page::Read, ()));
    assert_eq!(said(with(&["lead", "on_call"]).decide(page::Audit, ())), "writer: deny");
    assert!(with(&["auditor", "on_call"]).can(page::Audit, ()));
}

#[test]
fn a_name_attribute_replaces_the_wire_name() {
    assert_eq!(billing::Close::KEY, "bills.close-out");
    assert_eq!(billing::SendReminder::SCOPE, "bills:send_reminder");
    assert_eq!(serde_json::to_string(&Role::Owner).unwrap(), r#""org:owner""#);
    assert_eq!(serde_json::from_str::<Role>(r#""org:owner""#).unwrap(), Role::Owner);
    assert!(with(&["org:owner"]).can(billing::Close, ()));
    assert_eq!(said(with(&["owner"]).decide(billing::Close, ())), "owner: unknown-role");
}
