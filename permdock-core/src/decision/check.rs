//! Checks of mixed permissions, for batches and for checking by wire key.

use std::any::Any;
use std::time::SystemTime;

use super::report::Report;
use crate::approval::binding::Arguments;
use crate::approval::proposal::{Proposal, Unproposable};
use crate::eval::call::Call;
use crate::eval::evaluation::Evaluation;
use crate::eval::facts::Facts;
use crate::eval::missing_facts::MissingFacts;
use crate::eval::walk::Outcome;
use crate::outcome::denial::{Denial, Reason};
use crate::subject::Subject;
use crate::table::shape::{Args, has_input, has_row};
use crate::table::vocabulary::{
    Permission, PermissionVisitor, Policy, Resource, ResourceVisitor, Shape,
};
use crate::util::unix_time::unix_seconds;

/// A permission with its arguments, so that different permissions fit in one list.
pub struct Check<'a, V>(Box<dyn Checkable<V> + Send + Sync + 'a>);

/// What the checks of one batch share.
pub struct Scene<'a, V: Policy> {
    /// Who is asking.
    pub subject: &'a Subject<V>,
    /// What has been loaded for the batch.
    pub facts: Option<&'a Facts>,
    /// In Unix seconds.
    pub now: i64,
}

/// A [`Call`] of any permission.
pub trait AnyCall {
    fn report(&self) -> Report;
    fn missing_facts(&self) -> MissingFacts;
    /// The report, with what to ask for if the call needs approval.
    fn plan(&self) -> Result<(Report, Option<Proposal>), Unproposable>;
}

impl<P: Permission> AnyCall for Call<'_, P> {
    fn report(&self) -> Report {
        Report::of(&Evaluation::of(*self))
    }

    fn missing_facts(&self) -> MissingFacts {
        Evaluation::of(*self).missing_facts()
    }

    fn plan(&self) -> Result<(Report, Option<Proposal>), Unproposable> {
        let evaluation = Evaluation::of(*self);
        let asks = evaluation.outcome == Outcome::ApprovalRequired;
        let proposal = asks.then(|| evaluation.propose(Arguments::default())).transpose()?;
        Ok((Report::of(&evaluation), proposal))
    }
}

/// The key of the permission, if there is one, and why it cannot be checked.
type Unresolved = (Option<&'static str>, Reason);

trait Checkable<V: Policy> {
    fn call<'a>(&'a self, scene: &Scene<'a, V>) -> Result<Box<dyn AnyCall + 'a>, Unresolved>;
}

impl<'a, V: Policy> Check<'a, V> {
    /// Takes the same arguments as [`Subject::can`].
    pub fn new<P: Permission<Policy = V, Row: Sync, Input: Sync>>(
        _permission: P,
        args: Args<'a, P>,
    ) -> Self {
        let (row, input) = P::Shape::split(args);
        Self(Box::new(Typed::<P> { row, input }))
    }

    /// A check by wire key, such as `payout.read`, for a UI. `row` is the row, or `&()`.
    ///
    /// An unknown key is denied with `no-grant`, and a row of another type with `validation`.
    /// There is no input, so a rule that reads it fails closed.
    pub fn by_key(key: &'a str, row: &'a (dyn Any + Sync)) -> Self {
        Self(Box::new(ByKey { key, row }))
    }

    #[doc(hidden)]
    pub fn call<'s>(&'s self, scene: &Scene<'s, V>) -> Option<Box<dyn AnyCall + 's>> {
        self.0.call(scene).ok()
    }

    #[doc(hidden)]
    pub fn report(&self, scene: &Scene<'_, V>) -> Report {
        let Scene { subject, facts, now } = *scene;
        match self.0.call(&Scene { subject, facts, now }) {
            Ok(call) => call.report(),
            Err((permission, reason)) => Report::Denied {
                permission,
                denials: vec![Denial::new(reason, None)],
                alternatives: Vec::new(),
            },
        }
    }
}

impl<V> std::fmt::Debug for Check<'_, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Check").finish_non_exhaustive()
    }
}

impl<V: Policy> Subject<V> {
    /// Decides each check as of `at`, in order, without side effects.
    ///
    /// It loads nothing, so a quota or a stored relation fails closed; the handle's `simulate`
    /// loads those first.
    pub fn simulate(&self, checks: &[Check<'_, V>], at: impl TryInto<SystemTime>) -> Vec<Report> {
        let scene = Scene { subject: self, facts: None, now: unix_seconds(at) };
        checks.iter().map(|check| check.report(&scene)).collect()
    }

    /// Decides a check [by wire key](Check::by_key), now.
    pub fn decide_by_key(&self, key: &str, row: &(dyn Any + Sync)) -> Report {
        Check::by_key(key, row).report(&Scene {
            subject: self,
            facts: None,
            now: unix_seconds(SystemTime::now()),
        })
    }
}

impl<'a, V: Policy> Scene<'a, V> {
    pub(crate) fn call<P: Permission<Policy = V>>(
        &self,
        row: Option<&'a P::Row>,
        input: Option<&'a P::Input>,
    ) -> Call<'a, P> {
        let mut call = Call::at(self.subject, self.now);
        (call.row, call.input, call.facts) = (row, input, self.facts);
        call
    }
}

struct Typed<'a, P: Permission> {
    row: Option<&'a P::Row>,
    input: &'a P::Input,
}

impl<P: Permission> Checkable<P::Policy> for Typed<'_, P> {
    fn call<'a>(
        &'a self,
        scene: &Scene<'a, P::Policy>,
    ) -> Result<Box<dyn AnyCall + 'a>, Unresolved> {
        Ok(Box::new(scene.call::<P>(self.row, Some(self.input))))
    }
}

struct ByKey<'a> {
    key: &'a str,
    row: &'a (dyn Any + Sync),
}

impl<V: Policy> Checkable<V> for ByKey<'_> {
    fn call<'a>(&'a self, scene: &Scene<'a, V>) -> Result<Box<dyn AnyCall + 'a>, Unresolved> {
        let mut search =
            Search { key: self.key, row: self.row, scene, found: Err((None, Reason::NoGrant)) };
        V::each_resource(&mut search);
        search.found
    }
}

struct Search<'a, 's, V: Policy> {
    key: &'a str,
    row: &'a dyn Any,
    scene: &'s Scene<'a, V>,
    found: Result<Box<dyn AnyCall + 'a>, Unresolved>,
}

impl<V: Policy> ResourceVisitor<V> for Search<'_, '_, V> {
    fn visit<R: Resource<Policy = V>>(&mut self) {
        if self.key.starts_with(R::RESOURCE) {
            R::each_permission(self);
        }
    }
}

impl<R: Resource> PermissionVisitor<R> for Search<'_, '_, R::Policy> {
    fn visit<P: Permission<Resource = R, Policy = R::Policy, Row = R::Row>>(&mut self) {
        if P::KEY != self.key {
            return;
        }
        let row = self.row.downcast_ref().filter(|_| has_row::<P>());
        let input = (&() as &dyn Any).downcast_ref().filter(|_| !has_input::<P>());
        self.found = match row.is_some() == has_row::<P>() {
            true => Ok(Box::new(self.scene.call::<P>(row, input))),
            false => Err((Some(P::KEY), Reason::Validation)),
        };
    }
}
