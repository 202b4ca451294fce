//! What cannot be evaluated never grants.

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, User, alternatives, said, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Member, Owner],
    broken: Doc { id: id, actions: [Allow, Deny, Ask, Waiver] },
    open: Doc { id: id, actions: [Allow, Deny, Ask, RowOnly] },
    sized: Doc { id: id, actions: [Grow(u32), Shrink(u32), Read, Never] },
}

fn explode(_: &Doc, _: &User) -> bool {
    panic!("a condition with a bug")
}

#[policy]
fn rules() {
    allow(broken::Allow).to(Role::Member).when(explode);
    allow(broken::Allow).to(Role::Owner);
    allow([broken::Deny, broken::Ask, broken::Waiver]).to(Role::Member);
    deny(broken::Deny).when(explode).named("buggy");
    ask(broken::Ask).when(explode).approval(human());
    ask(broken::Waiver).approval(human()).named("always");
    allow(broken::Waiver).to(Role::Member).when(explode).waives("always");

    allow(open::Allow).to(anyone()).when(|doc, user| doc.owner != user.id);
    allow([open::Deny, open::Ask]).to(anyone());
    deny(open::Deny).when(|_, user| user.id == "mallory");
    ask(open::Ask).when(|_, user| user.id == "mallory").approval(human());
    allow(open::RowOnly).to(anyone()).when(|doc, _| !doc.locked);

    allow(sized::Grow).to(Role::Member).when(|doc, _, size| *size > doc.size);
    allow([sized::Shrink, sized::Read]).to(Role::Member);
    deny(sized::Shrink).when(|doc, _, size| *size > doc.size);
}

#[test]
fn a_panicking_allow_does_not_match_and_spoils_no_other() {
    let decide = |roles| said(Subject::new(user(roles)).decide(broken::Allow, &DOC));
    assert_eq!(decide(&["member"]), "member: closure-error");
    assert_eq!(decide(&["member", "owner"]), "granted");
}

#[test]
fn a_panicking_deny_or_ask_matches_and_a_panicking_waiver_does_not() {
    let ann = Subject::new(user(&["member"]));
    assert_eq!(said(ann.decide(broken::Deny, &DOC)), "closure-error 'buggy'");
    assert_eq!(said(ann.decide(broken::Ask, &DOC)), "ask");
    assert_eq!(said(ann.decide(broken::Waiver, &DOC)), "ask");
}

#[test]
fn a_condition_on_the_user_fails_closed_without_one() {
    let (nobody, ann) = (Subject::anonymous(), Subject::new(user(&[])));
    let doc = Doc { owner: "bob", ..DOC };
    assert!(ann.can(open::Allow, &doc) && ann.can(open::Deny, &doc) && ann.can(open::Ask, &doc));
    assert_eq!(said(nobody.decide(open::Allow, &doc)), "anonymous");
    assert_eq!(said(nobody.decide(open::Deny, &doc)), "anonymous");
    assert_eq!(said(nobody.decide(open::Ask, &doc)), "anonymous");
    assert!(nobody.can(open::RowOnly, &doc));
}

#[test]
fn an_alternative_that_depends_on_its_input_is_not_offered() {
    let ann = Subject::new(user(&["member"]));
    assert!(ann.can(sized::Grow, (&DOC, &11)) && !ann.can(sized::Grow, (&DOC, &10)));
    assert!(ann.can(sized::Shrink, (&DOC, &10)) && !ann.can(sized::Shrink, (&DOC, &11)));
    assert_eq!(alternatives(ann.decide(sized::Never, &DOC)), ["sized.read"]);
}
