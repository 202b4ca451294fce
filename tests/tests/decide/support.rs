//! Types that several vocabularies share, and decisions as text.

use permdock_core::{Decision, Permission, Token};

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
    match decision {
        Decision::Granted(_) => "granted".to_owned(),
        Decision::ApprovalRequired(_) => "ask".to_owned(),
        Decision::Denied(denied) => {
            let mut denials: Vec<_> = denied.denials().iter().map(ToString::to_string).collect();
            denials.sort();
            denials.join(", ")
        }
    }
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
