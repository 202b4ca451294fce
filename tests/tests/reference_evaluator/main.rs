//! The compiled evaluator against a plain one, on generated rules and subjects.
//!
//! The build script prints the rules of `generate` as three policies: as written, shuffled, and
//! tightened with further denies and asks.

mod cases;
mod evaluator;
mod generate;
mod model;
#[macro_use]
mod policies {
    include!(concat!(env!("OUT_DIR"), "/policies.rs"));
}

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use permdock_core::prelude::*;
use permdock_core::{Report, RuleRef, Token};

use self::cases::{Case, cases};
use self::evaluator::{Outcome, decide, grants, matching};
use self::model::{Condition, Effect, INSTANTS, Rule, Target, permissions};

const CASES: usize = 600;

macro_rules! check {
    ($permission:expr, $args:expr) => {
        Check::new($permission, $args)
    };
}

/// One report for each of `permissions()`.
macro_rules! simulate {
    ($each:ident, $case:expr) => {
        $case.subject().simulate(&$each!(check, &$case.data), instant(&$case))
    };
}

fn instant(case: &Case) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(case.at)
}

fn verdict(report: &Report) -> (Outcome, Option<Token>) {
    match report {
        Report::Granted { token, .. } => (Outcome::Granted, Some(*token)),
        Report::ApprovalRequired { token, .. } => (Outcome::ApprovalRequired, Some(*token)),
        Report::Denied { .. } => (Outcome::Denied, None),
    }
}

#[test]
fn the_compiled_policy_agrees_with_the_reference() {
    let rules = generate::rules();
    for case in cases(CASES) {
        for (permission, report) in permissions().zip(simulate!(each_written, case)) {
            let expected = decide(&rules, permission, &case);
            assert_eq!(verdict(&report).0, expected, "{report}\n{case:?}");
        }
    }
}

#[test]
fn order_changes_neither_outcome_nor_token() {
    let names = |rules: Vec<Rule>| rules.into_iter().map(|rule| rule.name).collect::<Vec<_>>();
    assert_ne!(names(generate::shuffled(generate::rules())), names(generate::rules()));
    for case in cases(CASES) {
        let shuffled = simulate!(each_shuffled, case);
        for (written, shuffled) in simulate!(each_written, case).iter().zip(&shuffled) {
            assert_eq!(verdict(written), verdict(shuffled), "{written}\n{shuffled}\n{case:?}");
        }
    }
}

#[test]
fn a_further_deny_or_ask_never_widens_access() {
    let rules = generate::tightened(generate::rules());
    let mut changes = std::collections::BTreeSet::new();
    for case in cases(CASES) {
        let pairs = simulate!(each_written, case).into_iter().zip(simulate!(each_tightened, case));
        for (permission, (before, after)) in permissions().zip(pairs) {
            let (before, after) = (verdict(&before).0, verdict(&after).0);
            assert!(after <= before, "{permission:?} went from {before:?} to {after:?}\n{case:?}");
            assert_eq!(after, decide(&rules, permission, &case), "{permission:?}\n{case:?}");
            changes.insert((before, after));
        }
    }
    assert_eq!(changes.len(), 6, "some narrowing never happened: {changes:?}");
}

#[test]
fn can_decide_explain_and_simulate_agree() {
    let rules = generate::rules();
    for case in cases(CASES / 2) {
        // The same rules are in force at this instant as on the system clock.
        let case = Case { at: INSTANTS[0].1, ..case };
        let subject = case.subject();
        macro_rules! every_way {
            ($permission:expr, $args:expr) => {{
                let explained = subject.explain($permission, $args);
                let decided = subject.decide($permission, $args).report();
                let can = subject.can($permission, $args);
                (can, decided, explained.decision.report(), explained.trace)
            }};
        }
        let answers = each_written!(every_way, &case.data);
        let simulated = simulate!(each_written, case);
        for ((permission, answer), simulated) in permissions().zip(answers).zip(simulated) {
            let (can, decided, explained, trace) = answer;
            assert_eq!(can, simulated.is_granted(), "{simulated}\n{case:?}");
            assert_eq!((&decided, &explained), (&simulated, &simulated), "{case:?}");

            let matching = matching(&rules, permission, &case);
            let expected = |test: fn(&Rule) -> bool| {
                sorted(matching.iter().filter(|rule| test(rule)).map(|rule| rule.name.as_deref()))
            };
            let traced = |rules: &[RuleRef]| sorted(rules.iter().map(|rule| rule.name));
            assert_eq!(traced(&trace.allows), expected(grants), "{trace}\n{case:?}");
            let denies = expected(|rule| rule.effect == Effect::Deny);
            assert_eq!(traced(&trace.denies), denies, "{trace}\n{case:?}");
            let own = rules.iter().filter(|rule| rule.target.covers(permission));
            assert_eq!(trace.evaluated, own.count());
        }
    }
}

#[test]
fn the_matrix_lists_every_outcome_that_a_role_meets() {
    let matrix = permdock_core::testing::matrix(policies::written::All);
    let rows: Vec<Vec<&str>> =
        matrix.lines().map(|line| line.split('|').map(str::trim).collect()).collect();
    for (number, mut case) in cases(CASES).enumerate() {
        let role = model::ROLES[number % model::ROLES.len()].to_lowercase();
        (case.through_agent, case.read_only, case.scopes) = (false, false, cases::Scopes::All);
        case.data.org = Some(1);
        if let Some(user) = &mut case.user {
            (user.org, user.roles, user.staff) = (Some(1), vec![role.clone()], vec![role.clone()]);
        }
        let name = if case.user.is_some() { role.as_str() } else { "(anonymous)" };
        let column = rows[0].iter().position(|header| *header == name).unwrap();
        for (permission, report) in permissions().zip(simulate!(each_written, case)) {
            let key = format!("{}.{}", permission.resource.0, permission.action.to_lowercase());
            let cell = rows.iter().find(|row| row[1] == key).unwrap()[column];
            let word = match verdict(&report).0 {
                Outcome::Granted => "yes",
                Outcome::ApprovalRequired => "ask",
                Outcome::Denied => "no",
            };
            assert!(cell.contains(word), "{name} has {cell}, but {report}\n{case:?}");
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

/// Agreement would prove little about a feature that never decided anything.
#[test]
fn every_feature_decides_some_case() {
    type Removal = (&'static str, fn(&mut Rule));
    let removals: [Removal; 9] = [
        ("waivers", |rule| rule.waives.clear()),
        ("lifts", |rule| rule.lifts.clear()),
        ("starts", |rule| rule.from = None),
        ("ends", |rule| rule.until = None),
        ("approvals on allows", |rule| rule.quorum = rule.quorum.filter(|_| !grants(rule))),
        ("asks", |rule| rule.quorum = rule.quorum.filter(|_| grants(rule))),
        ("panics", |rule| {
            if let Some(Condition::PanicsOn(_, value)) = rule.when {
                rule.when = Some(Condition::Constant(value));
            }
        }),
        ("resource wildcards", |rule| {
            if let Target::Resource(_) = rule.target {
                rule.target = Target::These(Vec::new());
            }
        }),
        ("the wildcard", |rule| {
            if let Target::All = rule.target {
                rule.target = Target::These(Vec::new());
            }
        }),
    ];
    let rules = generate::rules();
    for (feature, remove) in removals {
        let mut without = rules.clone();
        without.iter_mut().for_each(remove);
        let differs = |case: &Case| {
            permissions().any(|one| decide(&rules, one, case) != decide(&without, one, case))
        };
        assert!(cases(CASES).filter(differs).nth(4).is_some(), "{feature} hardly matter");
    }
}
