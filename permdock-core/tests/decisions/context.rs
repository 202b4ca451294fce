//! The typed request context, as a condition's fourth parameter.

use std::net::Ipv4Addr;

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, User, said, user};

pub struct Origin {
    address: Ipv4Addr,
}

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Editor],
    context: Origin,
    doc: Doc { id: id, actions: [Read, Edit, Send, Peek], collection: [List] },
}

#[policy]
fn docs() {
    allow([doc::Read, doc::List])
        .to(Role::Editor)
        .when(|_, _, _, origin| origin.address.is_private());
    allow([doc::Edit, doc::Send]).to(Role::Editor);
    deny(doc::Edit).when(|_, _, _, origin| !origin.address.is_private()).named("outside");
    ask(doc::Send)
        .when(|doc, _, _, origin| doc.size > 5 && !origin.address.is_private())
        .approval(human());
    allow(doc::Peek).to(anyone()).when(|_, _, _, origin| origin.address.is_private());
}

const INSIDE: Origin = Origin { address: Ipv4Addr::new(10, 0, 0, 1) };
const OUTSIDE: Origin = Origin { address: Ipv4Addr::new(203, 0, 113, 1) };

fn outcomes(subject: &Subject) -> [String; 4] {
    [
        said(subject.decide(doc::Read, &DOC)),
        said(subject.decide(doc::List, ())),
        said(subject.decide(doc::Edit, &DOC)),
        said(subject.decide(doc::Send, &DOC)),
    ]
}

#[test]
fn conditions_read_it_and_fail_closed_without_it() {
    let editor = Subject::new(user(&["editor"]));
    let refused = ["editor: condition", "editor: condition", "deny 'outside'", "ask"];
    assert_eq!(outcomes(&editor.clone().with_context(INSIDE)), ["granted"; 4]);
    assert_eq!(outcomes(&editor.clone().with_context(OUTSIDE)), refused);
    assert_eq!(outcomes(&editor), refused);
    let trace = editor.explain(doc::Edit, &DOC).trace.to_string();
    assert!(trace.contains("could not be evaluated, so it applies"), "{trace}");
}

#[test]
fn an_anonymous_call_has_one_too() {
    assert!(Subject::anonymous().with_context(INSIDE).can(doc::Peek, &DOC));
    assert!(!Subject::anonymous().with_context(OUTSIDE).can(doc::Peek, &DOC));
}
