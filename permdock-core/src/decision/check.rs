//! Checks of mixed permissions, for batches and for checking by wire key.

use std::any::Any;
use std::time::SystemTime;

use super::diagnose::DeniedCall;
use super::report::Report;
use super::trace::RuleRef;
use crate::approval::binding::Arguments;
use crate::approval::part::AnyPart;
use crate::approval::proposal::{Proposal, Unproposable};
use crate::eval::answers::Answers;
use crate::eval::call::Call;
use crate::eval::evaluation::Evaluation;
use crate::eval::facts::Facts;
use crate::eval::missing_facts::MissingFacts;
use crate::outcome::denial::{Denial, Reason};
use crate::subject::Subject;
use crate::table::shape::{Args, Loaded, has_input, has_row};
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

/// An [`Evaluation`] of any permission.
pub trait AnyEvaluation: AnyPart {
    /// The decision, with everything read.
    fn report(&self) -> Report;
    /// The facts that are not loaded, and that could change it.
    fn missing_facts(&self) -> MissingFacts;
    /// The request that it needs, as a call of its own.
    fn propose(&self) -> Result<Proposal, Unproposable>;
    /// Its refusal: for the policy's own reasons, or for the one given.
    fn refused(&self, denial: Option<Denial>) -> DeniedCall;
    /// The rule that its outcome is owed to.
    fn deciding_rule(&self) -> Option<RuleRef>;
}

impl<P: Permission> AnyEvaluation for Evaluation<'_, P> {
    fn report(&self) -> Report {
        Report::of(self)
    }

    fn missing_facts(&self) -> MissingFacts {
        Evaluation::missing_facts(self)
    }

    fn propose(&self) -> Result<Proposal, Unproposable> {
        Evaluation::propose(self, Arguments::default())
    }

    fn refused(&self, denial: Option<Denial>) -> DeniedCall {
        Evaluation::refused(self, denial)
    }

    fn deciding_rule(&self) -> Option<RuleRef> {
        Evaluation::deciding_rule(self)
    }
}

type Evaluated<'a> = Result<Box<dyn AnyEvaluation + 'a>, Unresolved>;

/// The key of the permission, if there is one, and why it cannot be checked.
type Unresolved = (Option<&'static str>, Reason);

trait Checkable<V: Policy> {
    fn key(&self) -> &str;
    fn evaluate<'a>(&'a self, scene: &Scene<'a, V>, answers: &mut Answers) -> Evaluated<'a>;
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
    /// There is no input, so a rule that reads it fails closed. For a page's buttons, ask the
    /// handle for [`Actions`](crate::Actions), which tell such a denial from a certain one.
    pub fn by_key(key: &'a str, row: &'a (dyn Any + Sync)) -> Self {
        Self(Box::new(ByKey { key, row }))
    }

    /// The key of its permission.
    pub fn key(&self) -> &str {
        self.0.key()
    }

    /// Like [`new`](Self::new), for code that is generic over the permission's shape.
    #[doc(hidden)]
    pub fn of<P: Permission<Policy = V, Row: Sync, Input: Sync>>(
        row: &'a Loaded<P>,
        input: &'a P::Input,
    ) -> Self {
        Self(Box::new(Typed::<P> { row: P::Shape::row(row), input }))
    }

    /// `None` if its key names no permission that takes its row.
    #[doc(hidden)]
    pub fn evaluate<'s>(
        &'s self,
        scene: &Scene<'s, V>,
        answers: &mut Answers,
    ) -> Option<Box<dyn AnyEvaluation + 's>> {
        self.0.evaluate(scene, answers).ok()
    }

    #[doc(hidden)]
    pub fn report(&self, scene: &Scene<'_, V>) -> Report {
        let Scene { subject, facts, now } = *scene;
        match self.0.evaluate(&Scene { subject, facts, now }, &mut Answers::default()) {
            Ok(evaluation) => evaluation.report(),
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

    /// A call whose input is unknown, if its permission takes one.
    pub(crate) fn without_input<P: Permission<Policy = V>>(
        &self,
        row: Option<&'a P::Row>,
    ) -> Call<'a, P> {
        self.call(row, (&() as &dyn Any).downcast_ref().filter(|_| !has_input::<P>()))
    }
}

struct Typed<'a, P: Permission> {
    row: Option<&'a P::Row>,
    input: &'a P::Input,
}

impl<P: Permission> Checkable<P::Policy> for Typed<'_, P> {
    fn key(&self) -> &str {
        P::KEY
    }

    fn evaluate<'a>(
        &'a self,
        scene: &Scene<'a, P::Policy>,
        answers: &mut Answers,
    ) -> Evaluated<'a> {
        Ok(Box::new(Evaluation::recalling(scene.call::<P>(self.row, Some(self.input)), answers)))
    }
}

struct ByKey<'a> {
    key: &'a str,
    row: &'a (dyn Any + Sync),
}

impl<V: Policy> Checkable<V> for ByKey<'_> {
    fn key(&self) -> &str {
        self.key
    }

    fn evaluate<'a>(&'a self, scene: &Scene<'a, V>, answers: &mut Answers) -> Evaluated<'a> {
        let mut search = Search {
            key: self.key,
            row: self.row,
            scene,
            answers,
            found: Err((None, Reason::NoGrant)),
        };
        V::each_resource(&mut search);
        search.found
    }
}

struct Search<'a, 's, V: Policy> {
    key: &'a str,
    row: &'a dyn Any,
    scene: &'s Scene<'a, V>,
    answers: &'s mut Answers,
    found: Evaluated<'a>,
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
        let call = self.scene.without_input::<P>(row);
        self.found = match row.is_some() == has_row::<P>() {
            true => Ok(Box::new(Evaluation::recalling(call, self.answers))),
            false => Err((Some(P::KEY), Reason::Validation)),
        };
    }
}
