//! A read-only caller is held to the permissions marked so.

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, User, alternatives, said, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Editor],
    doc: Doc { id: id, actions: [#[read_only] View, Read, Edit], collection: [#[read_only] List] },
}

#[policy]
fn docs() {
    allow(doc::All).to(Role::Editor);
}

fn reader() -> Subject {
    Subject::new(user(&["editor"])).read_only()
}

#[test]
fn only_the_mark_makes_a_permission_read_only() {
    for reader in [reader(), reader().with_actor(Actor::agent("bot")).with_all_scopes()] {
        assert!(reader.can(doc::View, &DOC) && reader.can(doc::List, ()));
        assert_eq!(said(reader.decide(doc::Read, &DOC)), "not-delegated");
        assert_eq!(alternatives(reader.decide(doc::Edit, &DOC)), ["doc.view", "doc.list"]);
    }
}

#[test]
fn it_narrows_scopes_and_delegates_nothing() {
    let scoped = reader().with_scopes(["doc:view", "doc:edit"]);
    assert!(scoped.can(doc::View, &DOC));
    assert!(!scoped.can(doc::Edit, &DOC) && !scoped.can(doc::List, ()));
    let agent = reader().with_actor(Actor::agent("bot"));
    assert_eq!(said(agent.decide(doc::View, &DOC)), "no-delegation");
    assert!(!Subject::new(user(&[])).read_only().can(doc::View, &DOC));
}
