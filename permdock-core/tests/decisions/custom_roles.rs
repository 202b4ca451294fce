//! A tenant's own role is decided as the role that each permission's mark names.

use permdock_core::prelude::*;
use permdock_core::{CustomRole, InvalidCustomRole};

use crate::support::{alternatives, said, said_at, second};

pub struct Person {
    id: &'static str,
    org: &'static str,
    roles: Vec<&'static str>,
    staff: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Bill {
    id: u32,
    org: &'static str,
    author: &'static str,
    total: u32,
}

define_permissions! {
    principal: Person { id: id, tenant: org, roles: roles, global_roles: staff },
    roles: [Viewer, Clerk: Viewer, Cfo: Clerk],
    global_roles: [Auditor],
    bill: Bill {
        id: id,
        tenant: org,
        actions: [
            #[assignable(Viewer)] Read,
            #[assignable(Clerk)] Edit,
            #[assignable(Clerk)] Pay,
            #[assignable(Clerk)] Refund,
            #[assignable(Clerk)] Export,
            Void,
        ],
    },
}

#[policy]
fn bills() {
    allow(bill::Read).to(Role::Viewer);
    allow(bill::Edit).to(Role::Clerk).when(|bill, user| bill.author == user.id);
    allow([bill::Pay, bill::Void]).to(Role::Clerk);
    ask(bill::Pay)
        .to(Role::Viewer)
        .when(|bill, _| bill.total > 100)
        .named("large")
        .approval(human());
    deny(bill::Pay).to(Role::Clerk).when(|bill, _| bill.total > 900).named("cap");
    allow(bill::Pay).to(Role::Cfo).waives("large");
    allow(bill::Refund).to(Role::Clerk).approval(by(Role::Cfo));
    allow(bill::Export).to(Role::Clerk).limit(quota(1, "1h"));
}

const BILL: Bill = Bill { id: 1, org: "acme", author: "ann", total: 50 };

fn ann(roles: &[&'static str], staff: &[&'static str]) -> Subject {
    Subject::new(Person { id: "ann", org: "acme", roles: roles.to_vec(), staff: staff.to_vec() })
}

fn payer(tenant: &str, keys: &[&str]) -> CustomRole<All> {
    CustomRole::new(tenant, "payer", keys).unwrap()
}

#[test]
fn it_holds_its_permissions_and_nothing_else_of_the_marked_role() {
    let ann = ann(&["payer"], &[]).with_custom_roles([&payer("acme", &["bill.pay"])]);
    assert!(ann.can(bill::Pay, &BILL));
    assert_eq!(said(ann.decide(bill::Read, &BILL)), "payer: no-grant");
    assert_eq!(said(ann.decide(bill::Void, &BILL)), "payer: no-grant");
    assert_eq!(alternatives(ann.decide(bill::Edit, &BILL)), ["bill.pay"]);
    assert!(ann.unknown_roles().is_empty());
    assert_eq!(ann.identity().unwrap().roles, ["payer"]);
}

#[test]
fn it_is_no_way_around_anything() {
    let all: Vec<_> = CustomRole::<All>::assignable().map(|it| it.key).collect();
    assert_eq!(all, ["bill.read", "bill.edit", "bill.pay", "bill.refund", "bill.export"]);
    let ann = ann(&["payer"], &[]).with_custom_roles([&payer("acme", &all)]);
    assert!(ann.can(bill::Edit, &BILL));
    assert_eq!(said(ann.decide(bill::Edit, &Bill { author: "bob", ..BILL })), "clerk: condition");
    assert_eq!(said(ann.decide(bill::Pay, &Bill { total: 101, ..BILL })), "ask");
    assert_eq!(said(ann.decide(bill::Pay, &Bill { total: 901, ..BILL })), "clerk: deny 'cap'");
    assert_eq!(said(ann.decide(bill::Refund, &BILL)), "ask");
    assert_eq!(said_at(&ann, Check::new(bill::Export, &BILL), 0), "limit-unavailable");
    assert_eq!(
        said(ann.decide(bill::Pay, &Bill { org: "globex", ..BILL })),
        "clerk: tenant-mismatch"
    );
    assert_eq!(said(ann.with_scopes(["bill:read"]).decide(bill::Pay, &BILL)), "not-delegated");
}

#[test]
fn another_tenants_definition_is_ignored() {
    let (theirs, ours) = (payer("globex", &["bill.pay"]), payer("acme", &["bill.read"]));
    let unknown = ann(&["payer"], &[]).with_custom_roles([&theirs]);
    assert_eq!(said(unknown.decide(bill::Pay, &BILL)), "payer: unknown-role");
    assert_eq!(unknown.unknown_roles(), ["payer"]);
    let known = ann(&["payer"], &[]).with_custom_roles([&theirs, &ours]);
    assert!(known.can(bill::Read, &BILL) && !known.can(bill::Pay, &BILL));
}

#[test]
fn it_must_be_held_and_not_as_a_global_role() {
    let role = payer("acme", &["bill.pay"]);
    assert!(!ann(&[], &[]).with_custom_roles([&role]).can(bill::Pay, &BILL));
    assert!(!ann(&[], &["payer"]).with_custom_roles([&role]).can(bill::Pay, &BILL));
}

#[test]
fn it_is_as_narrow_and_as_short_as_its_membership() {
    let membership = Membership::of("acme").roles(["payer"]).row(bill::All, 1).until(second(9));
    let ann = ann(&[], &[])
        .with_custom_roles([&payer("acme", &["bill.pay"])])
        .with_memberships([membership]);
    assert_eq!(said_at(&ann, Check::new(bill::Pay, &BILL), 8), "granted");
    assert_eq!(said_at(&ann, Check::new(bill::Pay, &BILL), 9), "payer: expired-membership");
    assert_eq!(said_at(&ann, Check::new(bill::Pay, &Bill { id: 2, ..BILL }), 8), "payer: scope");
}

#[test]
fn a_stored_role_outlives_a_retired_key() {
    let stored =
        CustomRole::stored("acme", "payer", ["bill.print", "bill.pay", "bill.void"]).unwrap();
    assert_eq!(stored.retired(), ["bill.print", "bill.void"]);
    let ann = ann(&["payer"], &[]).with_custom_roles([&stored]);
    assert!(ann.can(bill::Pay, &BILL) && !ann.can(bill::Void, &BILL));
}

#[test]
fn a_bad_definition_is_refused() {
    let error = |name: &str, key: &str| CustomRole::<All>::new("acme", name, [key]).unwrap_err();
    for name in ["", "cfo", "auditor"] {
        assert_eq!(error(name, "bill.read"), InvalidCustomRole::Name(name.to_owned()));
    }
    for key in ["bill.void", "bill.*", "bill:pay", ""] {
        assert_eq!(error("payer", key), InvalidCustomRole::NotAssignable(key.to_owned()));
    }
}
