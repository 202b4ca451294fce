//! A subject together with the facts that were loaded for it.

use std::borrow::Borrow;

use super::{Decision, Explained};
use crate::eval::call::Call;
use crate::eval::evaluation::outcome;
use crate::eval::facts::Facts;
use crate::eval::walk::Outcome;
use crate::subject::Subject;
use crate::table::shape::{Args, OnRow};
use crate::table::vocabulary::{Permission, Policy};

/// A subject with its relations and quota counts, as the handle's `inform` loaded them.
///
/// Its checks are those of [`Subject`], as of that moment, and as pure. One that needs a fact which
/// was not loaded fails closed.
#[derive(Debug)]
pub struct Informed<'s, V: Policy> {
    subject: &'s Subject<V>,
    facts: Facts,
    now: i64,
}

impl<'s, V: Policy> Informed<'s, V> {
    #[doc(hidden)]
    pub fn new(subject: &'s Subject<V>, facts: Facts, now: i64) -> Self {
        Self { subject, facts, now }
    }

    /// See [`Subject::can`].
    #[must_use = "a check enforces nothing by itself"]
    pub fn can<'a, P: Permission<Policy = V>>(&'a self, _permission: P, args: Args<'a, P>) -> bool {
        outcome(self.call::<P>(args)) == Outcome::Granted
    }

    /// See [`Subject::decide`].
    pub fn decide<'a, P: Permission<Policy = V>>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> Decision<'a, P> {
        Decision::of(self.call(args))
    }

    /// See [`Subject::explain`].
    pub fn explain<'a, P: Permission<Policy = V>>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> Explained<'a, P> {
        Explained::of(self.call(args))
    }

    /// See [`Subject::filter`].
    pub fn filter<P, Row>(
        &self,
        permission: P,
        rows: impl IntoIterator<Item = Row>,
    ) -> impl Iterator<Item = Row>
    where
        P: Permission<Policy = V, Shape = OnRow, Input = ()>,
        Row: Borrow<P::Row>,
    {
        rows.into_iter().filter(move |row| self.can(permission, row.borrow()))
    }

    fn call<'a, P: Permission<Policy = V>>(&'a self, args: Args<'a, P>) -> Call<'a, P> {
        Call::at(self.subject, self.now).with(args).knowing(&self.facts)
    }
}
