//! Types that several vocabularies share, and decisions as text.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use permdock_core::{Check, Decision, Permission, Policy, Report, Subject, Token};

#[derive(Clone)]
pub struct User {
    pub id: &'static str,
    pub roles: Vec<&'static str>,
}

pub fn user(roles: &[&'static str]) -> User {
    User { id: "ann", roles: roles.to_vec() }
}

#[derive(Clone, Copy)]
pub struct Doc {
    pub id: u32,
    pub owner: &'static str,
    pub size: u32,
    pub locked: bool,
}

pub const DOC: Doc = Doc { id: 1, owner: "ann", size: 10, locked: false };

/// `granted`, `ask`, or the denials in alphabetical order.
pub fn said<P: Permission>(decision: Decision<'_, P>) -> String {
    told(&decision.report())
}

/// As [`said`], of a report.
pub fn told(report: &Report) -> String {
    match report {
        Report::Granted { .. } => "granted".to_owned(),
        Report::ApprovalRequired { .. } => "ask".to_owned(),
        Report::Denied { denials, .. } => {
            let mut denials: Vec<_> = denials.iter().map(ToString::to_string).collect();
            denials.sort();
            denials.join(", ")
        }
    }
}

/// As [`said`], at this Unix second.
pub fn said_at<V: Policy>(subject: &Subject<V>, check: Check<'_, V>, at: u64) -> String {
    told(&subject.simulate(&[check], second(at))[0])
}

pub fn second(unix: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(unix)
}

pub fn json(value: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
pub fn token<P: Permission>(decision: Decision<'_, P>) -> Token {
    match decision {
        Decision::Granted(granted) => granted.token(),
        Decision::ApprovalRequired(ask) => ask.token(),
        Decision::Denied(denied) => panic!("a denial has no token: {denied:?}"),
    }
}

#[track_caller]
pub fn alternatives<P: Permission>(decision: Decision<'_, P>) -> Vec<&'static str> {
    match decision {
        Decision::Denied(denied) => denied.alternatives(),
        other => panic!("not denied: {other:?}"),
    }
}

#[track_caller]
pub fn assert_all_differ(tokens: &[(&str, Token)]) {
    for (position, (name, token)) in tokens.iter().enumerate() {
        for (earlier, other) in &tokens[..position] {
            assert_ne!(token, other, "`{name}` has the token of `{earlier}`");
        }
    }
}
