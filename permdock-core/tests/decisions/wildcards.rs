//! Wildcards, and a policy spread over modules.

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, User, said, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Clerk, Manager, Admin: Clerk, Banned, Trainee],
    doc: Doc { id: id, actions: [Read, Publish, Shred] },
    report { collection: [Export, Schedule] },
}

mod everything {
    use super::*;

    #[policy]
    fn everything() {
        allow(All).to(Role::Admin);
        deny(All).to(Role::Banned).named("banned");
        ask(All).to(Role::Trainee).approval(by(Role::Manager));
    }
}

mod documents {
    use super::*;

    #[policy]
    fn every_action() {
        allow(doc::All).to(Role::Manager);
        deny(doc::All).when(|doc, _| doc.locked).named("locked");
    }

    #[policy]
    fn single_actions() {
        allow(doc::Read).to(Role::Clerk);
        allow(doc::Publish).to(Role::Clerk).approval(by(Role::Manager));
    }
}

mod reports {
    use permdock_core::prelude::*;

    #[policy]
    fn reports() {
        allow(super::report::Export).to(super::Role::Clerk);
    }
}

fn with(roles: &[&'static str]) -> Subject {
    Subject::new(user(roles))
}

#[test]
fn rules_of_every_module_apply() {
    let clerk = with(&["clerk"]);
    assert!(clerk.can(doc::Read, &DOC) && clerk.can(report::Export, ()));
    assert!(!clerk.can(doc::Shred, &DOC) && !clerk.can(report::Schedule, ()));
}

#[test]
fn a_wildcard_covers_its_resource_or_everything() {
    let (manager, admin) = (with(&["manager"]), with(&["admin"]));
    assert!(manager.can(doc::Shred, &DOC) && manager.can(doc::Publish, &DOC));
    assert!(!manager.can(report::Export, ()));
    assert!(admin.can(doc::Shred, &DOC) && admin.can(report::Schedule, ()));
}

#[test]
fn a_wide_grant_does_not_drop_a_narrow_approval() {
    assert_eq!(said(with(&["admin"]).decide(doc::Publish, &DOC)), "ask");
    assert_eq!(said(with(&["clerk", "manager"]).decide(doc::Publish, &DOC)), "ask");
}

#[test]
fn wide_denies_and_asks_reach_every_permission() {
    let locked = Doc { locked: true, ..DOC };
    assert_eq!(said(with(&["admin"]).decide(doc::Read, &locked)), "deny 'locked'");
    assert_eq!(said(with(&["clerk"]).decide(doc::Publish, &locked)), "deny 'locked'");
    let banned = with(&["admin", "banned"]);
    assert_eq!(said(banned.decide(report::Export, ())), "banned: deny 'banned'");
    assert_eq!(said(with(&["clerk", "trainee"]).decide(report::Export, ())), "ask");
    assert_eq!(said(with(&["trainee"]).decide(report::Export, ())), "trainee: no-grant");
}
