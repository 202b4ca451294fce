//! What the policy engines have in common.

use std::borrow::Cow;
use std::cell::RefCell;

use uuid::Uuid;

use super::workload::{Action, Case, Replay};
use crate::Result;

/// A value in the forms that every engine has.
pub enum Scalar<'a> {
    Flag(bool),
    Number(i64),
    Text(&'a str),
}

pub trait Id {
    fn with_scalar<T>(&self, read: impl FnOnce(Scalar<'_>) -> T) -> T;
}

impl Id for u64 {
    fn with_scalar<T>(&self, read: impl FnOnce(Scalar<'_>) -> T) -> T {
        read(Scalar::Number(self.cast_signed()))
    }
}

impl Id for String {
    fn with_scalar<T>(&self, read: impl FnOnce(Scalar<'_>) -> T) -> T {
        read(Scalar::Text(self))
    }
}

impl Id for Uuid {
    fn with_scalar<T>(&self, read: impl FnOnce(Scalar<'_>) -> T) -> T {
        read(Scalar::Text(self.simple().encode_lower(&mut Uuid::encode_buffer())))
    }
}

/// The names of [`Facts::values`], in order.
pub const FACTS: [&str; 7] = ["act", "role", "user", "org", "author", "post_org", "locked"];

/// Only what the rules read, and flat, which spares the engines any nested lookups.
pub struct Facts<'a, I> {
    action: &'static str,
    role: &'static str,
    ids: [&'a I; 4],
    locked: bool,
}

impl<'a, I: Id> Facts<'a, I> {
    pub fn of<Role: Copy>(case: &'a Case<I, Role>, role_name: fn(Role) -> &'static str) -> Self {
        let Case { user, action, post } = case;
        let action = match action {
            Action::Read => "read",
            Action::Update => "update",
            Action::Delete => "delete",
        };
        let ids = [&user.id, &user.org, &post.author, &post.org];
        Self { action, role: role_name(user.role), ids, locked: post.locked }
    }

    pub fn action(&self) -> &'static str {
        self.action
    }

    pub fn values<T>(&self, convert: impl Fn(Scalar<'_>) -> T) -> [T; 7] {
        let [user, org, author, post_org] = self.ids.map(|id| id.with_scalar(&convert));
        let [action, role] = [self.action, self.role].map(|text| convert(Scalar::Text(text)));
        [action, role, user, org, author, post_org, convert(Scalar::Flag(self.locked))]
    }
}

pub trait Engine {
    const NAME: &str;
    type Input: Clone;

    fn input(&self, facts: &Facts<'_, impl Id>) -> Self::Input;
    /// An engine that consumes its input must clone a prebuilt one, but not a fresh one.
    fn allows(&mut self, input: Cow<'_, Self::Input>) -> bool;
}

/// An engine that gives the expected answers, with its prebuilt inputs.
pub struct Peer<E: Engine> {
    engine: RefCell<E>,
    inputs: Vec<E::Input>,
}

impl<E: Engine> Peer<E> {
    pub fn agreeing(mut engine: E, facts: &[Facts<'_, impl Id>], answers: &[bool]) -> Result<Self> {
        let inputs: Vec<_> = facts.iter().map(|facts| engine.input(facts)).collect();
        for (case, (input, &answer)) in inputs.iter().zip(answers).enumerate() {
            if engine.allows(Cow::Borrowed(input)) != answer {
                return Err(format!("{} disagrees on case {case}", E::NAME).into());
            }
        }
        Ok(Self { engine: RefCell::new(engine), inputs })
    }

    pub fn prebuilt(&self, replay: &Replay) {
        let mut engine = self.engine.borrow_mut();
        replay.run(&self.inputs, |input| engine.allows(Cow::Borrowed(input)));
    }

    pub fn built(&self, replay: &Replay, facts: &[Facts<'_, impl Id>]) {
        let mut engine = self.engine.borrow_mut();
        replay.run(facts, |facts| {
            let input = engine.input(facts);
            engine.allows(Cow::Owned(input))
        });
    }
}
