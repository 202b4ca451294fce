//! The policy of the payouts example.

use payouts::{NewPayout, NewRefund, Payout, PayoutChange, Role, Subject, User, payout, refund};
use permdock_core::{Decision, Permission};
use serde_json::json;

use crate::support::{alternatives, said};

pub fn member(id: &str, roles: &[&str]) -> Subject {
    let roles = roles.iter().map(|&role| role.to_owned()).collect();
    Subject::new(User { id: id.to_owned(), org: "acme".to_owned(), roles })
}

pub fn row() -> Payout {
    Payout {
        id: 7,
        org: "acme".to_owned(),
        author: "alice".to_owned(),
        amount: 500,
        payee: "Initech".to_owned(),
        frozen: false,
        released: false,
        revision: 1,
    }
}

#[test]
fn each_role_gets_what_the_policy_says() {
    let new = NewPayout { amount: 1, payee: "x".to_owned(), frozen: false };
    let small = NewRefund { amount: 1, to: "x".to_owned() };
    for (role, reads, writes) in [
        ("viewer", true, false),
        ("clerk", true, true),
        ("finance", true, false),
        ("cfo", true, false),
        ("intern", false, false),
    ] {
        let alice = member("alice", &[role]);
        assert_eq!(alice.can(payout::Read, &row()), reads, "{role}");
        assert_eq!(alice.can(payout::List, ()), reads, "{role}");
        assert_eq!(alice.can(payout::Create, &new), writes, "{role}");
        assert_eq!(alice.can(payout::Update, (&row(), &PayoutChange { amount: 2 })), writes);
        assert_eq!(alice.can(refund::Create, &small), writes, "{role}");
        assert_eq!(said(alice.decide(payout::Release, &row())) == "ask", writes, "{role}");
        assert!(!alice.can(payout::Release, &row()), "{role}");
    }
}

#[test]
fn only_the_author_updates() {
    let (row, change) = (row(), PayoutChange { amount: 2 });
    let erin = member("erin", &["clerk"]);
    assert_eq!(said(erin.decide(payout::Update, (&row, &change))), "clerk: condition");
}

#[test]
fn a_refund_asks_only_above_its_threshold_and_an_ask_grants_nothing() {
    let of = |amount| NewRefund { amount, to: "x".to_owned() };
    let (clerk, viewer) = (member("alice", &["clerk"]), member("victor", &["viewer"]));
    assert_eq!(said(clerk.decide(refund::Create, &of(100))), "granted");
    assert_eq!(said(clerk.decide(refund::Create, &of(101))), "ask");
    assert_eq!(said(viewer.decide(refund::Create, &of(101))), "viewer: no-grant");
}

#[test]
fn every_matching_deny_is_named() {
    let alice = member("alice", &["clerk"]);
    let both = Payout { frozen: true, released: true, ..row() };
    assert_eq!(said(alice.decide(payout::Release, &both)), "deny 'frozen', deny 'released'");
    let change = PayoutChange { amount: 2 };
    assert_eq!(said(alice.decide(payout::Update, (&both, &change))), "deny 'released'");
}

#[test]
fn a_denial_has_an_entry_for_each_role() {
    let row = row();
    let release = |subject: Subject| said(subject.decide(payout::Release, &row));
    assert_eq!(release(Subject::anonymous()), "anonymous");
    assert_eq!(release(member("x", &[])), "no-grant");
    assert_eq!(release(member("x", &["cfo", "cfo"])), "cfo: no-grant");
    assert_eq!(release(member("x", &["Clerk", "viewer"])), "Clerk: unknown-role, viewer: no-grant");
    assert_eq!(release(member("x", &["a\n\u{1b}"])), r"a\n\u{1b}: unknown-role");
}

#[test]
fn denials_serialise_to_their_wire_form() {
    let wire = |subject: Subject, row: Payout| match subject.decide(payout::Release, &row) {
        Decision::Denied(denied) => json!(denied.denials()),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        wire(member("alice", &["clerk"]), Payout { frozen: true, ..row() }),
        json!([{ "role": null, "reason": "deny", "detail": { "name": "frozen" } }])
    );
    assert_eq!(
        wire(member("victor", &["viewer"]), row()),
        json!([{ "role": "viewer", "reason": "no-grant" }])
    );
}

#[test]
fn a_denial_says_nothing_of_another_tenants_row() {
    let theirs = Payout { org: "globex".to_owned(), frozen: true, ..row() };
    let alice = member("alice", &["clerk"]);
    assert_eq!(said(alice.decide(payout::Release, &theirs)), "clerk: tenant-mismatch");
    assert_eq!(
        alternatives(alice.decide(payout::Release, &theirs)),
        ["payout.list", "payout.create"]
    );
}

#[test]
fn alternatives_are_what_would_be_granted_outright() {
    let (row, frozen) = (row(), Payout { frozen: true, ..row() });
    assert_eq!(
        alternatives(member("alice", &["clerk"]).decide(payout::Release, &frozen)),
        ["payout.read", "payout.update", "payout.list", "payout.create"]
    );
    let change = PayoutChange { amount: 2 };
    assert_eq!(
        alternatives(member("erin", &["clerk"]).decide(payout::Update, (&row, &change))),
        ["payout.read", "payout.list", "payout.create"]
    );
    let new = NewPayout { amount: 1, payee: "x".to_owned(), frozen: false };
    let victor = member("victor", &["viewer"]);
    assert_eq!(alternatives(victor.decide(payout::Create, &new)), ["payout.list"]);
    assert!(alternatives(Subject::anonymous().decide(payout::Read, &row)).is_empty());
}

#[test]
fn wire_names_are_snake_case() {
    assert_eq!(payout::Release::KEY, "payout.release");
    assert_eq!(payout::Release::SCOPE, "payout:release");
    assert_eq!(Role::Clerk.to_string(), "clerk");
    assert_eq!("cfo".parse(), Ok(Role::Cfo));
    assert!("Cfo".parse::<Role>().is_err());
}
