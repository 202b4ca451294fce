//! `can` and `decide` stay off the heap.

use std::hint::black_box;

use allocation_counter::measure;
use payouts::{NewRefund, Payout, PayoutChange, Subject, payout, refund};
use permdock_core::{Actor, Membership};

use crate::payouts_policy::{member, row};
use crate::support::{second, token};

#[test]
fn no_outcome_allocates() {
    let subjects = [
        member("alice", &["clerk"]),
        member("victor", &["viewer", "unknown"]),
        member("alice", &["clerk"]).with_actor(Actor::agent("a")).with_scopes(["payout:read"]),
        member("mia", &[]).with_memberships([
            Membership::of(row().org).roles(["clerk"]).until(second(1 << 40)),
            Membership::of(row().org).roles(["finance"]).row(payout::All, row().id),
        ]),
        Subject::anonymous(),
    ];
    let rows = [row(), Payout { frozen: true, ..row() }, Payout { org: "x".to_owned(), ..row() }];
    let (change, large) = (PayoutChange { amount: 1 }, NewRefund { amount: 999, to: "x".into() });
    let used = measure(|| {
        for (subject, row) in subjects.iter().flat_map(|one| rows.iter().map(move |row| (one, row)))
        {
            black_box(subject.can(payout::Read, row));
            black_box(subject.filter(payout::Read, &rows).count());
            black_box(subject.can(payout::Update, (row, &change)));
            _ = black_box(subject.decide(payout::Release, row));
            _ = black_box(subject.decide(refund::Create, &large));
        }
    });
    assert_eq!(used.count_total, 0);

    let used = measure(|| _ = black_box(token(subjects[0].decide(payout::Release, &rows[0]))));
    assert!(used.count_total > 0, "the counter is not installed");
}

#[test]
fn making_a_subject_does_not_allocate() {
    let user = member("alice", &["clerk", "finance"]).principal().cloned().unwrap();
    assert_eq!(measure(|| _ = black_box(Subject::new(user).human())).count_total, 0);
}
