//! The verdict on every pair of many compiled policies, against what the evaluator decides.

use std::collections::HashSet;

use permdock_core::Decision;
use permdock_core::engine::{Arguments, Call, Evaluation};
use serde_json::{Map, Value};

use crate::review::support::{Bill, User, diff_json, is_widening, json};

struct Variant {
    catalog: Value,
    /// For each case: 0 if denied, 9 if granted, and less by each signature that it needs.
    ease: Vec<usize>,
}

fn users() -> impl Iterator<Item = Option<User>> {
    let roles =
        [&[][..], &["viewer"], &["clerk"], &["finance"], &["cfo", "viewer"], &["clerk", "finance"]];
    let places = [(1, 1, None), (2, 1, None), (1, 2, None), (1, 2, Some("support"))];
    let users = roles.into_iter().flat_map(move |roles| {
        places.map(|(id, org, staff)| User {
            id,
            org,
            roles: roles.to_vec(),
            staff: Vec::from_iter(staff),
            plans: Vec::new(),
        })
    });
    users.map(Some).chain([None])
}

fn bills() -> impl Iterator<Item = Bill> {
    [0, 5, 10, 11, 20, 21].into_iter().flat_map(|amount| {
        [false, true].map(|locked| Bill { org: 1, author: 1, amount, locked, ..Bill::default() })
    })
}

macro_rules! variant {
    ($($rules:tt)*) => {{
        mod declared { bills! { $($rules)* } }
        let mut ease = Vec::new();
        for (user, is_urgent) in [false, true].into_iter().flat_map(|urgent| users().map(move |user| (user, urgent))) {
            let subject = user.map_or_else(declared::Subject::anonymous, declared::Subject::new);
            let subject = if is_urgent { subject.break_glass("outage", "down") } else { subject };
            ease.extend(bills().map(|bill| match subject.decide(declared::bill::Pay, &bill) {
                Decision::Denied(_) => 0,
                Decision::ApprovalRequired(_) => {
                    let call = Call::<declared::bill::Pay>::new(&subject, &bill);
                    let stages = Evaluation::of(call).propose(Arguments::default()).unwrap().approvers.stages;
                    9 - stages.iter().map(|stage| usize::from(stage.quorum)).sum::<usize>()
                }
                Decision::Granted(_) => 9,
            }));
        }
        Variant { catalog: json(&permdock_core::catalog::Catalog::of::<declared::All>()), ease }
    }};
}

/// Each of the first list of rules with each of the second.
macro_rules! variants {
    ([$($first:tt)*] $seconds:tt) => { [$(variants!(@with $first $seconds)),*] };
    (@with $first:tt [$($second:tt)*]) => { vec![$(variants!(@both $first $second)),*] };
    (@both {$($first:tt)*} {$($second:tt)*}) => { variant! { $($first)* $($second)* } };
}

fn variants() -> Vec<Variant> {
    let variants = variants!([
        { allow(bill::Pay).to(Role::Viewer); }
        { allow(bill::All).to(authenticated()); }
        { allow(bill::Pay).to(anyone()).when(|b, _| b.amount <= 10); }
        { allow(bill::Pay).to(anyone()).when(|b, u| b.amount < 11 || b.author == u.id); }
        { allow(bill::Pay).to(Role::Clerk).when(|b, _| b.is_odd() || b.amount <= 10); }
        { allow(bill::Pay).to(Role::Clerk).approval(by(Role::Finance)); }
    ] [
        {}
        { allow(bill::Pay).to(Role::Support); }
        { allow(bill::Pay).to(Role::Finance).approval(by(Role::Finance).quorum(2)); }
        { allow(bill::Pay).to(Role::Cfo).when(|b, _| b.amount > 10).approval(by(Role::Cfo)); }
        { deny(bill::Pay).when(|b, _| b.locked); }
        { deny(bill::Pay).when(|b, u| b.locked && b.author != u.id); }
        { deny(bill::Pay).when(|b, _| b.is_odd() && b.locked); }
        { deny(All).to(Role::Finance); }
        {
            deny(bill::Pay).when(|b, _| b.locked).named("n");
            break_glass(bill::Pay).to(Role::Clerk).purposes("outage").lifts("n");
        }
        { ask(bill::Pay).when(|b, _| b.amount > 10).approval(by(Role::Finance)); }
        { ask(bill::Pay).when(|b, _| b.amount > 20).approval(by(Role::Cfo)); }
        { ask(bill::Pay).approval(by(Role::Cfo)); }
        {
            ask(bill::Pay).when(|b, _| b.amount > 10).approval(by(Role::Finance)).named("n");
            allow(bill::Pay).to(Role::Clerk).waives("n");
        }
    ]);
    variants.into_iter().flatten().collect()
}

#[test]
fn no_pair_widens_unreported_and_most_narrowings_are_recognised() {
    let variants = variants();
    let pairs: Vec<_> =
        variants.iter().flat_map(|old| variants.iter().map(move |new| [old, new])).collect();
    // One run compares them all, with each pair as a permission of its own.
    let [old, new] = [0, 1].map(|side| {
        let permissions = pairs.iter().enumerate().map(|(number, pair)| {
            let (all, bill) = (&pair[side].catalog, &pair[side].catalog["resources"]["bill"]);
            let mut permission = bill["permissions"]["bill.pay"].clone();
            let tables =
                [all, bill, &permission].into_iter().filter_map(|table| table["rules"].as_array());
            permission["rules"] = tables.flatten().cloned().collect();
            (number.to_string(), permission)
        });
        let mut catalog = variants[0].catalog.clone();
        catalog["resources"]["bill"]["permissions"] = permissions.collect::<Map<_, _>>().into();
        catalog.to_string()
    });
    let changes = diff_json(&old, &new);
    let widenings = changes.iter().filter(|line| is_widening(line));
    let reported: HashSet<usize> =
        widenings.map(|line| line.split([' ', ':']).nth(1).unwrap().parse().unwrap()).collect();

    let (mut harmless, mut recognised) = (0, 0);
    for (number, [old, new]) in pairs.iter().enumerate() {
        if old.ease.iter().zip(&new.ease).any(|(was, is)| is > was) {
            assert!(reported.contains(&number), "{:#}\n{:#}", old.catalog, new.catalog);
        } else {
            harmless += 1;
            recognised += usize::from(!reported.contains(&number));
        }
    }
    println!("{} pairs, {harmless} harmless, {recognised} of them recognised", pairs.len());
    assert!(recognised * 2 > harmless);
}
