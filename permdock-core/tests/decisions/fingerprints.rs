//! Which edits to a policy void its approvals. Each `edition!` is one version of the same app.

use permdock_core::prelude::*;

use crate::support::{DOC, Doc, User, assert_all_differ, token, user};

macro_rules! edition {
    ($(const $name:ident: $ty:ty = $value:expr;)* roles: $roles:tt $($rules:tt)*) => {{
        $(const $name: $ty = $value;)*
        define_permissions! {
            principal: User { id: id, roles: roles },
            roles: $roles,
            doc: Doc { id: id, version: size, actions: [Pay, Read] },
        }
        #[policy]
        fn rules() { $($rules)* }
        token(Subject::new(user(&["clerk"])).decide(doc::Pay, &DOC))
    }};
}

macro_rules! terms {
    ($($terms:tt)*) => {
        edition! {
            roles: [Viewer, Clerk: Viewer, Finance, Cfo]
            allow(doc::Pay).to(Role::Clerk).approval($($terms)*);
        }
    };
}

macro_rules! condition {
    ($($condition:tt)*) => {
        edition! {
            roles: [Clerk]
            allow(doc::Pay).to(Role::Clerk).when($($condition)*).approval(human());
        }
    };
}

#[test]
fn order_and_other_rules_change_nothing() {
    let first = edition! {
        roles: [Clerk, Finance, Legal]
        allow(doc::Pay).to(Role::Clerk).approval(by(Role::Finance).quorum(2).show([owner, size]));
        ask(doc::Pay).when(|doc, _| doc.size > 5).approval(by(Role::Legal));
        ask(doc::Pay).approval(human());
    };
    let second = edition! {
        roles: [Added, Legal, Finance, Clerk]
        ask(doc::Pay).approval(human());
        allow(doc::Read).to(Role::Added);
        deny(doc::Pay).when(|doc, _| doc.locked);
        ask(doc::Pay).approval(by(Role::Legal)).when(|doc, _| doc.size > 5);
        ask(doc::Pay).when(|doc, _| doc.size > 5000).approval(by(Role::Added));
        allow(doc::All).to(Role::Clerk);
        allow(doc::Pay).to(Role::Clerk).approval(by(Role::Finance).show([size, owner]).quorum(2));
    };
    assert_eq!(first, second);
}

#[test]
#[rustfmt::skip]
fn formatting_changes_nothing() {
    let plain = condition!(|doc, _| [1, 10].contains(&doc.size) && !doc.locked);
    let wrapped = condition!(
        |doc, _| {
            // A comment.
            [
                1,
                10,
            ]
            .contains(
                &doc.size,
            ) && ! doc . locked
        },
    );
    assert_eq!(plain, wrapped);

    let bare_arms = condition!(|doc, _| match doc.size { 0 => false, 1 => doc.locked, _ => true });
    let braced_arms = condition!(|doc, _| {
        match doc.size {
            0 => { false }
            1 => { doc.locked },
            _ => { true }
        }
    });
    assert_eq!(bare_arms, braced_arms);

    let inner = condition!(|doc, _| doc.owner.chars().any(|letter| letter == 'a'));
    let braced_inner = condition!(|doc, _| doc.owner.chars().any(|letter| { letter == 'a' }));
    assert_eq!(inner, braced_inner);
}

#[test]
fn each_term_changes_it() {
    let inherited = edition! {
        roles: [Viewer, Clerk: Viewer, Finance]
        allow(doc::Pay).to(Role::Viewer).approval(by(Role::Finance));
    };
    assert_all_differ(&[
        ("plain", terms!(by(Role::Finance))),
        ("grantee", inherited),
        ("approver", terms!(by(Role::Cfo))),
        ("human", terms!(human())),
        ("any of", terms!(by(any_of([Role::Finance, Role::Cfo])))),
        ("all of", terms!(by(all_of([Role::Finance, Role::Cfo])))),
        ("user", terms!(by(user("finance")))),
        ("issuer", terms!(by(user("finance").issuer("sso")))),
        ("quorum", terms!(by(Role::Finance).quorum(2))),
        ("ttl", terms!(by(Role::Finance).ttl("5m"))),
        ("distinct", terms!(by(Role::Finance).distinct(false))),
        ("stale_on", terms!(by(Role::Finance).stale_on(ResourceChange))),
        ("show", terms!(by(Role::Finance).show([size]))),
        ("escalation", terms!(by(Role::Finance).escalate("5m", Role::Cfo))),
        ("its delay", terms!(by(Role::Finance).escalate("6m", Role::Cfo))),
        ("its approver", terms!(by(Role::Finance).escalate("5m", Role::Viewer))),
    ]);
}

#[test]
fn a_condition_changes_it() {
    assert_all_differ(&[
        ("none", terms!(human())),
        ("above 5", condition!(|doc, _| doc.size > 5)),
        ("above 6", condition!(|doc, _| doc.size > 6)),
        ("operator", condition!(|doc, _| doc.size >= 5)),
        ("grouped", condition!(|doc, _| (doc.size + 3) * 2 > 5)),
        ("ungrouped", condition!(|doc, _| doc.size + 3 * 2 > 5)),
        ("one space", condition!(|doc, _| doc.owner != "a b")),
        ("two spaces", condition!(|doc, _| doc.owner != "a  b")),
    ]);
}

#[test]
fn a_const_is_bound_by_its_value() {
    macro_rules! with {
        ($limit:expr, $quorum:expr) => {
            edition! {
                const LIMIT: u32 = $limit;
                const QUORUM: usize = $quorum;
                roles: [Clerk]
                allow(doc::Pay)
                    .to(Role::Clerk)
                    .when(|doc, _| doc.size > LIMIT)
                    .approval(human().quorum(QUORUM));
            }
        };
    }
    let base = with!(5, 2);
    assert_eq!(base, with!(2 + 3, 2));
    assert_all_differ(&[("base", base), ("limit", with!(6, 2)), ("quorum", with!(5, 3))]);
    assert_eq!(terms!(human().ttl("1m")), terms!(human().ttl("60s")));
}

#[test]
#[rustfmt::skip]
fn braces_that_group_are_part_of_a_condition() {
    let grouped = condition!(|doc, _| doc.size > 0 || { doc.locked || doc.id > 0 } && doc.size < 3);
    let flat = condition!(|doc, _| doc.size > 0 || doc.locked || doc.id > 0 && doc.size < 3);
    assert_ne!(grouped, flat);
}
