//! What of a call its token binds.

use payouts::{NewRefund, refund};
use permdock_core::Token;
use permdock_core::prelude::*;

use crate::payouts_policy::{member, row};
use crate::support::{assert_all_differ, token};

#[derive(Clone)]
struct User {
    id: &'static str,
    issuer: Option<&'static str>,
    org: Option<&'static str>,
    roles: Vec<Role>,
    staff: Vec<Role>,
}

#[derive(Clone)]
struct Bill {
    id: &'static str,
    org: &'static str,
    revision: u32,
    payee: String,
    memo: &'static str,
}

define_permissions! {
    principal: User { id: id, issuer: issuer, tenant: org, roles: roles, global_roles: staff },
    roles: [Payer],
    global_roles: [Operator],
    bill: Bill {
        id: id,
        tenant: org,
        version: revision,
        actions: [Pay((String, String)), Settle((String, String)), Void, Read],
    },
}

#[policy]
fn bills() {
    allow([bill::Pay, bill::Settle])
        .to(Role::Operator)
        .approval(human().stale_on(ResourceChange).show([payee]));
    allow(bill::Void).to(Role::Operator).approval(human());
    allow(bill::Read).to(Role::Operator);
    allow(bill::Pay).to(Role::Payer).when(|bill, _| !bill.memo.is_empty());
}

#[derive(Clone)]
struct Payment {
    user: User,
    actor: Option<Actor>,
    bill: Bill,
    input: (String, String),
}

fn payment() -> Payment {
    Payment {
        user: User {
            id: "a",
            issuer: Some("b"),
            org: Some("c"),
            roles: vec![],
            staff: vec![Role::Operator],
        },
        actor: Some(Actor::new("e", "d")),
        bill: Bill { id: "f", org: "c", revision: 1, payee: "p".repeat(300), memo: "rent" },
        input: ("g".to_owned(), "h".to_owned()),
    }
}

impl Payment {
    fn subject(&self) -> Subject {
        let subject = Subject::new(self.user.clone()).with_all_scopes();
        self.actor.iter().cloned().fold(subject, Subject::with_actor)
    }
}

fn paying(change: fn(&mut Payment)) -> Token {
    let mut payment = payment();
    change(&mut payment);
    token(payment.subject().decide(bill::Pay, (&payment.bill, &payment.input)))
}

#[test]
fn each_bound_part_changes_it() {
    let base = payment();
    assert_all_differ(&[
        ("unchanged", paying(|_| ())),
        ("permission", token(base.subject().decide(bill::Settle, (&base.bill, &base.input)))),
        ("row id", paying(|call| call.bill.id = "x")),
        ("row tenant", paying(|call| call.bill.org = "x")),
        ("version", paying(|call| call.bill.revision = 2)),
        ("the unseen end of a shown field", paying(|call| call.bill.payee.push('x'))),
        ("principal", paying(|call| call.user.id = "x")),
        ("issuer", paying(|call| call.user.issuer = Some("x"))),
        ("empty issuer", paying(|call| call.user.issuer = Some(""))),
        ("no issuer", paying(|call| call.user.issuer = None)),
        ("tenant", paying(|call| call.user.org = Some("x"))),
        ("no tenant", paying(|call| call.user.org = None)),
        ("actor id", paying(|call| call.actor = Some(Actor::new("e", "x")))),
        ("actor kind", paying(|call| call.actor = Some(Actor::new("x", "d")))),
        ("empty actor", paying(|call| call.actor = Some(Actor::new("", "")))),
        ("no actor", paying(|call| call.actor = None)),
        ("input", paying(|call| call.input.1.push('x'))),
    ]);
}

#[test]
fn neighbouring_fields_cannot_run_together() {
    assert_all_differ(&[
        ("unchanged", paying(|_| ())),
        ("row", paying(|call| (call.bill.id, call.bill.org) = ("fc", ""))),
        ("row and principal", paying(|call| (call.bill.org, call.user.id) = ("ca", ""))),
        ("principal", paying(|call| (call.user.id, call.user.issuer) = ("ab", Some("")))),
        ("issuer alone", paying(|call| (call.user.issuer, call.user.org) = (Some("bc"), None))),
        ("tenant alone", paying(|call| (call.user.issuer, call.user.org) = (None, Some("bc")))),
        ("actor", paying(|call| call.actor = Some(Actor::new("", "de")))),
        ("input", paying(|call| call.input = ("gh".into(), String::new()))),
        ("quotes first", paying(|call| call.input = (r#"g","h"#.into(), "i".into()))),
        ("quotes second", paying(|call| call.input = ("g".into(), r#"h","i"#.into()))),
    ]);
}

#[test]
fn nothing_else_changes_it() {
    let expected = paying(|_| ());
    assert_eq!(paying(|call| call.bill.memo = "other"), expected);
    assert_eq!(paying(|call| call.user.roles.push(Role::Payer)), expected);

    let Payment { bill, input, .. } = &payment();
    let narrowed = payment().subject().with_scopes(["bill:pay"]).human();
    assert_eq!(token(narrowed.decide(bill::Pay, (bill, input))), expected);
}

#[test]
fn the_rows_state_is_bound_only_where_an_approval_says_so() {
    let (subject, before) = (payment().subject(), payment().bill);
    let after = Bill { revision: 2, payee: "other".to_owned(), ..before.clone() };
    let void = |bill| token(subject.decide(bill::Void, bill));
    let read = |bill| token(subject.decide(bill::Read, bill));
    assert_eq!(void(&before), void(&after));
    assert_eq!(read(&before), read(&after));
}

/// Stores hold these, so a change here voids every open approval of every app that upgrades.
#[test]
fn the_stored_format_is_stable() {
    let alice = member("alice", &["clerk"]);
    let large = NewRefund { amount: 500, to: "c_1".to_owned() };
    let tokens = [
        token(alice.decide(payouts::payout::Release, &row())),
        token(alice.decide(refund::Create, &large)),
    ];
    assert_eq!(
        tokens.map(|token| token.to_string()),
        [
            "pd1.hejHcXaSePsA9K2h27Ko7HdrI5t_yr-RdWCfNLNaOSQ",
            "pd1.g2rN2lslkmoigOJKLse8dgfvQSX5BxfTKgZcwYaycK4"
        ]
    );
}

#[test]
fn a_token_has_one_spelling() {
    let token = paying(|_| ());
    let text = token.to_string();
    assert_eq!(text.parse(), Ok(token));
    assert_eq!(serde_json::from_value::<Token>(serde_json::json!(token)).unwrap(), token);
    for other in [
        String::new(),
        "pd1.".to_owned(),
        text[4..].to_owned(),
        text[..46].to_owned(),
        text.replace("pd1.", "pd2."),
        format!("{text}="),
        format!("{text}A"),
        format!("{text}\n"),
        format!("{}B", &text[..46]),
        format!("{}é", &text[..45]),
    ] {
        assert!(other.parse::<Token>().is_err(), "{other:?}");
    }
}
