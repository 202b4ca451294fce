//! Generated subjects, rows and instants.

use permdock_core::prelude::*;
use permdock_core::{Policy, Subject};

use crate::generate::Dice;
use crate::model::{INSTANTS, PLANS, PURPOSES, Permission, ROLES, SUSPENDED, permissions};

#[derive(Clone, Debug)]
pub struct User {
    pub id: u64,
    pub org: Option<u8>,
    pub roles: Vec<String>,
    pub staff: Vec<String>,
    pub plans: Vec<String>,
}

/// A row, or the input that creates one.
#[derive(Debug, serde::Serialize)]
pub struct Data {
    pub id: u64,
    pub org: Option<u8>,
    pub author: u64,
    pub flags: u8,
}

impl Data {
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags == flags
    }
}

/// Unwinds without the panic hook, which would print thousands of lines.
pub fn unless_panicking(panics: bool, value: bool) -> bool {
    if panics { std::panic::resume_unwind(Box::new(())) } else { value }
}

#[derive(Debug)]
pub enum Scopes {
    Unstated,
    All,
    Only(Vec<Permission>),
}

#[derive(Debug)]
pub struct Case {
    pub user: Option<User>,
    pub second_factor: bool,
    pub through_agent: bool,
    pub scopes: Scopes,
    pub read_only: bool,
    /// A purpose and a reason.
    pub emergency: Option<(&'static str, &'static str)>,
    pub data: Data,
    /// In Unix seconds.
    pub at: u64,
}

pub fn cases(count: usize) -> impl Iterator<Item = Case> {
    let mut dice = Dice(7);
    (0..count).map(move |_| Case::draw(&mut dice))
}

impl Case {
    fn draw(dice: &mut Dice) -> Self {
        let org = |dice: &mut Dice| dice.pick(&[Some(1), Some(1), Some(1), Some(1), Some(2), None]);
        // Both fields draw from all roles, so each also gets names that mean nothing in it.
        let some = |dice: &mut Dice, names: &[&str], chances| {
            let drawn = names.iter().filter(|_| dice.one_in(chances));
            drawn.map(|name| name.to_lowercase()).collect::<Vec<_>>()
        };
        let user = User {
            id: dice.below(8) as u64,
            org: org(dice),
            roles: [some(dice, &ROLES, 4), some(dice, &[SUSPENDED, "stranger"], 8)].concat(),
            staff: some(dice, &ROLES, 6),
            plans: some(dice, &PLANS, 3),
        };
        let [first, last] = INSTANTS.map(|(_, seconds)| seconds);
        Self {
            user: (!dice.one_in(12)).then_some(user),
            second_factor: dice.one_in(2),
            through_agent: dice.one_in(10),
            scopes: match dice.below(10) {
                0 => Scopes::Only(permissions().filter(|_| dice.one_in(2)).collect()),
                1..4 => Scopes::All,
                _ => Scopes::Unstated,
            },
            read_only: dice.one_in(16),
            emergency: dice.one_in(3).then(|| {
                let purpose = if dice.one_in(8) { "curiosity" } else { dice.pick(&PURPOSES) };
                (purpose, if dice.one_in(8) { " " } else { "ticket 7" })
            }),
            data: Data {
                id: 1,
                org: org(dice),
                author: dice.below(8) as u64,
                flags: dice.below(256) as u8,
            },
            at: dice.pick(&[first - 1, first, last - 1, last]),
        }
    }

    pub fn subject<V: Policy<Principal = User>>(&self) -> Subject<V> {
        let mut subject = self.user.clone().map_or_else(Subject::anonymous, Subject::new);
        if self.second_factor {
            subject = subject.with_assurance(Assurance::new().amr(["pwd", "mfa"]));
        }
        if self.through_agent {
            subject = subject.with_actor(Actor::agent("bot"));
        }
        if self.read_only {
            subject = subject.read_only();
        }
        if let Some((purpose, reason)) = self.emergency {
            subject = subject.break_glass(purpose, reason);
        }
        let scope = |one: &Permission| format!("{}:{}", one.resource.0, one.action.to_lowercase());
        match &self.scopes {
            Scopes::Unstated => subject,
            Scopes::All => subject.with_all_scopes(),
            Scopes::Only(these) => subject.with_scopes(these.iter().map(scope)),
        }
    }
}
