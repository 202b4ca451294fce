//! One granted request in process, with the same header read and the same role check on every side.

pub mod actix;
pub mod axum;

use std::collections::HashSet;

use permdock_core::prelude::*;

use crate::report::{Target, ratio, time};

/// Many short rounds, since what is measured is a small difference between two times.
const ROUNDS: usize = 61;
const REQUESTS: usize = 20_000;
const HEADER: &str = "x-user";
const GRANTED: &str = "ada";
const REFUSED: &str = "vic";

pub struct User {
    id: u64,
    role: Role,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [Viewer, Admin],
    stats { collection: [Export] },
}

#[policy]
fn exports() {
    allow(stats::Export).to(Role::Admin);
}

fn authenticate(header: Option<&[u8]>) -> Option<User> {
    match header? {
        name if name == GRANTED.as_bytes() => Some(User { id: 1, role: Role::Admin }),
        name if name == REFUSED.as_bytes() => Some(User { id: 2, role: Role::Viewer }),
        _ => None,
    }
}

fn subject(header: Option<&[u8]>) -> Subject {
    authenticate(header).map_or_else(Subject::anonymous, Subject::new)
}

/// The peers take a set. An enum spares them the strings that they use by default.
fn authorities(header: Option<&[u8]>) -> HashSet<Role> {
    authenticate(header).map(|user| user.role).into_iter().collect()
}

fn report(peer_name: &str, wrapper: &str, [bare, protect, wrapped, peer]: [f64; 4]) {
    time("bare route", bare);
    time("added by #[protect]", protect - bare);
    time(&format!("added by the {wrapper}"), wrapped - bare);
    time(&format!("added by {peer_name}"), peer - bare);
    let share = |time| (time - bare) / (peer - bare);
    ratio(&format!("#[protect] / {peer_name}"), share(protect), Target::AtMost(0.5));
    ratio(&format!("{wrapper} / {peer_name}"), share(wrapped), None);
}
