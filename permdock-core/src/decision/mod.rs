//! The checks that an app calls (`can`, `decide`, `explain`, `simulate`), and what they return.
//! It may use `approval`, `eval` and the folders below them.

pub(crate) mod actions;
pub(crate) mod check;
pub(crate) mod diagnose;
pub(crate) mod informed;
pub(crate) mod report;
pub(crate) mod trace;

use std::fmt;

use serde::{Serialize, Serializer};

use self::report::Report;
use self::trace::Trace;
use crate::approval::token::Token;
use crate::eval::answers::Answers;
use crate::eval::call::Call;
use crate::eval::evaluation::{Evaluation, outcome};
use crate::eval::walk::Outcome;
use crate::outcome::denial::Denial;
use crate::outcome::fields::Fields;
use crate::outcome::obligation::{Obligation, Quota};
use crate::subject::Subject;
use crate::table::needs::NeedsNoFacts;
use crate::table::shape::{Args, OnRow};
use crate::table::vocabulary::{Permission, Policy};

/// The answer to [`Subject::decide`]. It prints as one line, and serialises as a [`Report`].
///
/// It borrows what was decided on, so tokens, denials and alternatives cost nothing until read.
#[must_use = "a decision enforces nothing by itself"]
pub enum Decision<'a, P: Permission> {
    /// An allow matched, no deny did, and nobody need approve.
    Granted(Granted<'a, P>),
    /// The call must not run.
    Denied(Denied<'a, P>),
    /// The call may run once people have approved it.
    ApprovalRequired(ApprovalRequired<'a, P>),
}

/// A granted call.
pub struct Granted<'a, P: Permission>(Decided<'a, P>);

/// A denied call.
pub struct Denied<'a, P: Permission>(Decided<'a, P>);

/// A call that needs approval.
pub struct ApprovalRequired<'a, P: Permission>(Decided<'a, P>);

/// A call, with the answers that its outcome rests on.
struct Decided<'a, P: Permission>(Call<'a, P>, Answers);

impl<'a, P: Permission> Decided<'a, P> {
    fn evaluation(&self) -> Evaluation<'a, P> {
        Evaluation::recalling(self.0, &mut self.1.clone())
    }
}

/// The answer to [`Subject::explain`]. It prints the decision, then one line per rule.
#[derive(Serialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Explained<'a, P: Permission> {
    /// The same as `decide` gives.
    #[serde(flatten)]
    pub decision: Decision<'a, P>,
    /// The rules that produced it.
    pub trace: Trace,
}

impl<V: Policy> Subject<V> {
    /// Whether the call is granted outright. One that needs approval is not.
    ///
    /// `args` is `&row`, `(&row, &input)`, `&input` or `()`, as the permission was declared.
    #[must_use = "a check enforces nothing by itself"]
    #[inline]
    pub fn can<'a, P: Permission<Policy = V> + NeedsNoFacts>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> bool {
        outcome(Call::<P>::new(self, args)) == Outcome::Granted
    }

    /// Decides the call, without asking, spending or recording anything.
    #[inline]
    pub fn decide<'a, P: Permission<Policy = V> + NeedsNoFacts>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> Decision<'a, P> {
        Decision::of(Call::new(self, args))
    }

    /// Decides the call, and says what became of each rule.
    pub fn explain<'a, P: Permission<Policy = V> + NeedsNoFacts>(
        &'a self,
        _permission: P,
        args: Args<'a, P>,
    ) -> Explained<'a, P> {
        Explained::of(Call::new(self, args))
    }

    /// The rows on which [`can`](Self::can) is true. They may be owned or borrowed.
    pub fn filter<P, Row>(
        &self,
        permission: P,
        rows: impl IntoIterator<Item = Row>,
    ) -> impl Iterator<Item = Row>
    where
        P: Permission<Policy = V, Shape = OnRow, Input = ()> + NeedsNoFacts,
        Row: std::borrow::Borrow<P::Row>,
    {
        rows.into_iter().filter(move |row| self.can(permission, row.borrow()))
    }
}

impl<'a, P: Permission> Decision<'a, P> {
    #[inline(always)]
    pub(crate) fn of(call: Call<'a, P>) -> Self {
        let mut answers = Answers::default();
        let outcome = call.outcome_noting(&mut answers);
        Self::new(outcome, Decided(call, answers))
    }

    #[inline(always)]
    fn new(outcome: Outcome, decided: Decided<'a, P>) -> Self {
        match outcome {
            Outcome::Granted => Self::Granted(Granted(decided)),
            Outcome::Denied => Self::Denied(Denied(decided)),
            Outcome::ApprovalRequired => Self::ApprovalRequired(ApprovalRequired(decided)),
        }
    }

    /// Reads everything, into a value that can be kept.
    pub fn report(&self) -> Report {
        let (Self::Granted(Granted(decided))
        | Self::Denied(Denied(decided))
        | Self::ApprovalRequired(ApprovalRequired(decided))) = self;
        Report::of(&decided.evaluation())
    }
}

impl<'a, P: Permission> Explained<'a, P> {
    pub(crate) fn of(call: Call<'a, P>) -> Self {
        let evaluation = Evaluation::of(call);
        let trace = Trace::of(&evaluation);
        Self {
            decision: Decision::new(evaluation.outcome, Decided(call, evaluation.answers)),
            trace,
        }
    }
}

impl<P: Permission> Granted<'_, P> {
    /// Identifies this very call. It is not a capability: holding it grants nothing.
    pub fn token(&self) -> Token {
        self.0.evaluation().token()
    }

    /// What the caller owes, from every matching allow.
    pub fn obligations(&self) -> Vec<Obligation> {
        self.0.evaluation().grant.terms(None).1
    }

    /// The quota that the call would count against.
    pub fn quota(&self) -> Option<Quota> {
        self.0.evaluation().grant.terms(None).0
    }

    /// The fields that are covered.
    pub fn fields(&self) -> Fields {
        self.0.evaluation().grant.fields
    }
}

impl<P: Permission> ApprovalRequired<'_, P> {
    /// Binds an approval to this very call: subject, row, arguments, rules and shown fields.
    pub fn token(&self) -> Token {
        self.0.evaluation().token()
    }
}

impl<P: Permission> Denied<'_, P> {
    /// Why each consulted role did not grant. Never empty.
    pub fn denials(&self) -> Vec<Denial> {
        self.0.evaluation().denials()
    }

    /// The keys of the resource's other permissions that the subject does hold here.
    pub fn alternatives(&self) -> Vec<&'static str> {
        self.0.evaluation().alternatives()
    }
}

impl<P: Permission> Serialize for Decision<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.report().serialize(serializer)
    }
}

impl<P: Permission> fmt::Display for Decision<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report().fmt(f)
    }
}

impl<P: Permission> fmt::Display for Explained<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.decision, self.trace)
    }
}

macro_rules! debug_as {
    ($($decision:ident: |$it:ident| $shown:expr,)*) => {$(
        impl<P: Permission> fmt::Debug for $decision<'_, P> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $it = self;
                fmt::Debug::fmt(&$shown, f)
            }
        }
    )*};
}

debug_as! {
    Decision: |decision| decision.report(),
    Granted: |granted| Report::of(&granted.0.evaluation()),
    Denied: |denied| Report::of(&denied.0.evaluation()),
    ApprovalRequired: |ask| Report::of(&ask.0.evaluation()),
    Explained: |explained| (&explained.decision, &explained.trace),
}
