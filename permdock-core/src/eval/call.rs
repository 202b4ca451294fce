//! Everything that one decision is about.

use std::fmt::Display;
use std::time::SystemTime;

use super::facts::Facts;
use crate::condition::given::Given;
use crate::serde_internals::{Path, each_value};
use crate::subject::Subject;
use crate::subject::held_roles::Place;
use crate::table::features::features;
use crate::table::shape::Args;
use crate::table::vocabulary::{GivenOf, Permission, Policy, Resource, Shape};
use crate::util::display_eq::same_text;
use crate::util::unix_time::unix_seconds;

/// A subject, a permission and as much of its data as is known.
pub struct Call<'a, P: Permission> {
    /// Who is asking.
    pub subject: &'a Subject<P::Policy>,
    /// `None` if the permission takes no row, or it is not loaded yet.
    pub row: Option<&'a P::Row>,
    /// `None` until the input has been read.
    pub input: Option<&'a P::Input>,
    /// What has been loaded for the decision.
    pub facts: Option<&'a Facts>,
    /// In Unix seconds, if anything needs the time. Every evaluation of the call sees the same.
    now: Option<i64>,
}

impl<P: Permission> Clone for Call<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Permission> Copy for Call<'_, P> {}

#[inline(never)]
pub(crate) fn system_clock() -> i64 {
    unix_seconds(SystemTime::now())
}

/// Whether a decision of `P` for this subject reads the time.
#[inline(always)]
pub fn is_timed<P: Permission>(subject: &Subject<P::Policy>) -> bool {
    let by_rules = const { features::<P>().time || P::ELEVATION.is_some() };
    by_rules || subject.circumstances.as_ref().is_some_and(|known| known.has_expiry())
}

impl<'a, P: Permission> Call<'a, P> {
    /// A call with its arguments, as of the system's clock.
    #[inline(always)]
    pub fn new(subject: &'a Subject<P::Policy>, args: Args<'a, P>) -> Self {
        Self::bare(subject, system_clock).with(args)
    }

    /// A call without row, input or facts. It reads the clock only if something needs the time.
    #[inline(always)]
    pub fn bare(subject: &'a Subject<P::Policy>, clock: impl FnOnce() -> i64) -> Self {
        Self {
            subject,
            row: None,
            input: None,
            facts: None,
            now: is_timed::<P>(subject).then(clock),
        }
    }

    /// A call without row, input or facts, as of `now`.
    pub(crate) fn at(subject: &'a Subject<P::Policy>, now: i64) -> Self {
        Self { subject, row: None, input: None, facts: None, now: Some(now) }
    }

    /// Adds the row and the input.
    #[inline(always)]
    pub fn with(self, args: Args<'a, P>) -> Self {
        let (row, input) = P::Shape::split(args);
        Self { row, input: Some(input), ..self }
    }

    /// Adds the loaded facts.
    pub fn knowing(self, facts: &'a Facts) -> Self {
        Self { facts: Some(facts), ..self }
    }

    /// A call of another permission, with the same subject, facts and time.
    pub(crate) fn sibling<Q: Permission<Policy = P::Policy>>(self) -> Call<'a, Q> {
        Call {
            facts: self.facts,
            ..Call::bare(self.subject, || self.now.unwrap_or_else(system_clock))
        }
    }

    /// The time of the call in Unix seconds, or `i64::MAX` if no rule or membership depends on the
    /// time.
    #[inline(always)]
    pub fn now(&self) -> i64 {
        self.now.unwrap_or(i64::MAX)
    }

    #[inline(always)]
    fn give<R, I>(
        &self,
        row: Option<&'a R>,
        input: Option<&'a I>,
    ) -> Given<'a, R, I, <P::Policy as Policy>::Principal> {
        Given {
            row,
            input,
            principal: self.subject.principal(),
            context: self.subject.circumstances.as_deref().map(|known| &known.context),
        }
    }

    /// What the code of the permission's own rules may read.
    #[inline(always)]
    pub(crate) fn given(&self) -> GivenOf<'a, P> {
        self.give(self.row, self.input)
    }

    /// What the code of the resource's wildcard may read.
    #[inline(always)]
    pub(crate) fn given_to_resource(&self) -> GivenOf<'a, P::Resource> {
        self.give(self.row, None)
    }

    /// What the code of `All` may read.
    #[inline(always)]
    pub(crate) fn given_to_all(&self) -> GivenOf<'a, P::Policy> {
        self.give(None, None)
    }

    /// The team, row and time that decide which of the subject's memberships hold.
    pub fn place(&self) -> Place<'a> {
        let row = self.row.map(P::Resource::names).unwrap_or_default();
        Place {
            team: match (self.row, self.input.and_then(P::input_team)) {
                (None, named) => named,
                // An input that names another team would move the row, so no team's roles apply.
                (Some(_), None) => {
                    row.team.filter(|&own| self.names_only(P::UNDECLARED_TEAM, Some(own)))
                }
                (Some(_), Some(named)) => row.team.filter(|own| same_text(*own, named)),
            },
            row: row.id.map(|id| (P::RESOURCE, id)),
            now: self.now(),
            assignable: P::ASSIGNABLE_AS.map(|role| (P::KEY, role)),
            members_only: P::ELEVATION.is_some(),
            activating: P::ELEVATION.is_some(),
        }
    }

    /// Whether allows stop at the border of the subject's tenant.
    pub(crate) const CONFINED: bool = P::Resource::TENANT_SCOPED
        || P::INPUT_SCOPED
        || P::ELEVATION.is_some() && P::Policy::MULTI_TENANT;

    /// Whether the row is one that the subject's own tenant holds, or that no tenant does.
    #[inline(always)]
    pub(crate) fn row_in_tenant(&self) -> bool {
        if !Self::CONFINED {
            return true;
        }
        self.subject.principal().is_some_and(|principal| match self.row {
            Some(row) => !P::Resource::TENANT_SCOPED || P::Resource::in_tenant(row, principal),
            None => P::Policy::names(principal).tenant.is_some(),
        })
    }

    /// Whether the input names the subject's own tenant, or none.
    #[inline(always)]
    pub(crate) fn input_in_tenant(&self) -> bool {
        match (self.input, self.subject.principal()) {
            // Support staff are outside the tenant that they ask, so only a global role may allow
            // this call.
            _ if P::ELEVATION.is_some_and(|elevation| elevation.support) => false,
            (Some(input), Some(principal)) if P::INPUT_SCOPED => {
                P::input_in_tenant(input, principal)
            }
            (Some(_), Some(principal)) if !P::UNDECLARED_TENANT.is_empty() => {
                self.names_only(P::UNDECLARED_TENANT, P::Policy::names(principal).tenant)
            }
            _ => true,
        }
    }

    /// The tenant that the input names, whether or not the vocabulary declares its field.
    pub(crate) fn input_tenant(&self) -> Option<String> {
        let mut named = P::input_tenant(self.input?).map(ToString::to_string);
        self.each_undeclared(P::UNDECLARED_TENANT, &mut |value| {
            named = named.take().or_else(|| value.map(ToString::to_string));
        });
        named
    }

    /// Whether every value that the input has at these paths equals `own`.
    #[inline(always)]
    fn names_only(&self, paths: &[Path], own: Option<&dyn Display>) -> bool {
        let mut only = true;
        self.each_undeclared(paths, &mut |value| {
            only &= value.zip(own).is_some_and(|(value, own)| same_text(value, own));
        });
        only
    }

    #[inline(always)]
    fn each_undeclared(&self, paths: &[Path], hear: &mut dyn FnMut(Option<&dyn Display>)) {
        if const { !P::UNDECLARED_TENANT.is_empty() || !P::UNDECLARED_TEAM.is_empty() }
            && let Some(input) = self.input
        {
            // Taken in a `const`, so that the reader's other function is not compiled for this
            // input.
            let names = const {
                match P::INPUT_READER {
                    Some(reader) => Some(reader.names),
                    None => None,
                }
            };
            each_value(input, names, paths, hear);
        }
    }
}
