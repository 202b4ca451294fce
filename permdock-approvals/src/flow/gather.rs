//! Gathers a call's subject, input and row, in an order that leaves the row fresh.

use std::any::Any;
use std::pin::pin;

use permdock_core::engine::{
    Answers, Call, Evaluation, Loaded, Outcome, Shape, has_input, has_row, is_timed,
};
use permdock_core::{Permission, Policy, Reason, Subject};

use super::arrival::{Arrival, Envelope};
use super::decide::{Decided, Known};
use super::loader::Loader;
use super::run::{Checked, More};
use super::spend::Authorized;
use super::waiting::aside;
use crate::deadline::{at_once, within};
use crate::error::{BoxError, Outage};
use crate::handle::{PermDock, Refusal};

/// Where the parts of a call come from: an HTTP request, or the arguments of a tool.
pub trait Source<P: Permission> {
    /// Why a call is stopped. The interface may have reasons of its own.
    type Stop: From<Refusal>;

    /// What is known of the call before anything is read.
    fn arrival(&self) -> Arrival;

    /// The loader of the row that the call names, or `None` if it can name no row. It is asked only
    /// for a permission that takes a row.
    fn locate(
        &mut self,
        subject: &Subject<P::Policy>,
    ) -> impl Future<Output = Result<Option<Loader<Loaded<P>>>, Self::Stop>>;

    /// Whether there is a body to read before the row. There is, if `P` declares an input.
    fn has_body(&self) -> bool;

    /// Reads the body into the declared input, and notes in `arrival` what else it holds.
    fn input(
        &mut self,
        subject: &Subject<P::Policy>,
        arrival: &mut Arrival,
    ) -> impl Future<Output = Result<P::Input, Self::Stop>>;

    /// Reads what an approval is bound to, unless [`input`](Self::input) has left it in the arrival.
    /// `row_id` is the id as the row itself spells it.
    fn envelope(
        &mut self,
        _row_id: Option<String>,
    ) -> impl Future<Output = Result<Envelope, Refusal>> {
        async { Ok(Envelope::default()) }
    }
}

/// Runs the app's authentication within the handle's deadline.
// Not an `async fn`, since each layer of futures moves the subject once more.
pub fn authenticate<V: Policy>(
    permdock: &PermDock<V>,
    subject: impl Future<Output = Result<Subject<V>, BoxError>>,
) -> impl Future<Output = Result<Subject<V>, Outage>> {
    within(permdock.shared.ledger.deadline, "authentication", subject)
}

/// Grants a call that needs nothing but its subject, and has nothing to spend or tell. For any
/// other it gives the subject back, to go on to [`check`] with these `answers`.
#[inline(always)]
pub fn grant_outright<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: Subject<P::Policy>,
    answers: &mut Answers,
) -> Result<Authorized<P>, Subject<P::Policy>> {
    if const { !has_row::<P>() && !has_input::<P>() }
        && let (Some(row), Some(input)) = (unit(), unit())
        && !is_timed::<P>(&subject)
        && permdock.clears_at_once(permdock.call_on::<P>(&subject, &row, Some(&input)), answers)
    {
        return Ok(Authorized::plain(subject, row, input));
    }
    Err(subject)
}

/// `()`, if that is what `T` is. It stands for the row or the input of a permission without one.
#[inline(always)]
pub(crate) fn unit<T: 'static>() -> Option<T> {
    (&mut Some(()) as &mut dyn Any).downcast_mut::<Option<T>>()?.take()
}

/// Takes a call as far as it can go without spending anything.
pub async fn check<P: Permission, S: Source<P>>(
    permdock: &PermDock<P::Policy>,
    source: &mut S,
    subject: Subject<P::Policy>,
    mut answers: Answers,
) -> Result<Checked<P>, S::Stop> {
    let mut arrival = source.arrival();
    let loader = if const { has_row::<P>() } { source.locate(&subject).await? } else { None };
    let gathering = Gathering::<P> {
        permdock,
        subject: &subject,
        loader: loader.as_ref(),
        adapter: arrival.adapter,
    };
    let input = match unit().filter(|_| !source.has_body()) {
        Some(nothing) => nothing,
        None => gathering.input(source.input(&subject, &mut arrival), &mut answers).await?,
    };
    let (row, due) = loop {
        let row = gathering.row(&mut answers).await?;
        let call = permdock.call_on::<P>(&subject, &row, Some(&input));
        if arrival.imposed.is_none() && permdock.clears_at_once(call, &mut answers) {
            break (row, None);
        }
        let row_id = call.place().row.map(|(_, id)| id.to_string());
        let known = Known::from(std::mem::take(&mut answers));
        match aside(|| permdock.decide(call, known, &mut arrival, source.envelope(row_id))).await? {
            Decided::Due(due) => break (row, Some(due)),
            // The arrival now holds its envelope, so this happens at most once.
            Decided::Waited => {}
        }
    };
    Ok(Checked { subject, row, input, more: More::of(due, loader) })
}

/// A call whose caller is known, and whose row and input are not.
pub(super) struct Gathering<'a, P: Permission> {
    pub(super) permdock: &'a PermDock<P::Policy>,
    pub(super) subject: &'a Subject<P::Policy>,
    pub(super) loader: Option<&'a Loader<Loaded<P>>>,
    pub(super) adapter: &'static str,
}

impl<P: Permission> Gathering<'_, P> {
    /// Only a caller who could be allowed is waited for, or told what is wrong with a body.
    async fn input<Stop: From<Refusal>>(
        &self,
        reading: impl Future<Output = Result<P::Input, Stop>>,
        answers: &mut Answers,
    ) -> Result<P::Input, Stop> {
        let mut reading = pin!(reading);
        let is_likely = self.permdock.call::<P>(self.subject).is_addressed();
        let failure = match if is_likely { at_once(reading.as_mut()).await } else { None } {
            Some(Ok(input)) => return Ok(input),
            Some(Err(failure)) => Some(failure),
            None => None,
        };
        aside(|| async {
            let row = self.row(answers).await?;
            let call = self.permdock.call_on::<P>(self.subject, &row, None);
            // That row is dropped, and with it all that the conditions said of it.
            self.permdock.admit(call, std::mem::take(answers).into(), self.adapter).await
        })
        .await?;
        match failure {
            Some(failure) => Err(failure),
            None => reading.await,
        }
    }

    /// The row as it is now, or `()`.
    pub(super) async fn row(&self, answers: &mut Answers) -> Result<Loaded<P>, Refusal> {
        if const { !has_row::<P>() } {
            return unit().ok_or(Refusal::NotFound);
        }
        let Self { permdock, subject, loader, adapter } = *self;
        // Unless every row is public, a missing one must look like one that needs signing in.
        let mut missing = None;
        if subject.principal().is_none() {
            let rowless = Evaluation::recalling(permdock.call::<P>(subject), answers);
            if !rowless.could_allow() {
                return Err(permdock.deny(&rowless, adapter));
            }
            missing = (rowless.outcome != Outcome::Granted).then_some(rowless);
        }
        let row = match loader {
            Some(loader) => {
                within(permdock.shared.ledger.deadline, "the row loader", loader.load()).await?
            }
            None => None,
        };
        row.ok_or_else(|| {
            missing.map_or(Refusal::NotFound, |rowless| permdock.deny(&rowless, adapter))
        })
    }
}

impl<V: Policy> PermDock<V> {
    /// A call without its data yet, on this handle's clock.
    #[inline]
    pub(crate) fn call<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
    ) -> Call<'a, P> {
        Call::bare(subject, || self.shared.ledger.now().as_second())
    }

    #[inline]
    pub(super) fn call_on<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        row: &'a Loaded<P>,
        input: Option<&'a P::Input>,
    ) -> Call<'a, P> {
        let mut call = self.call(subject);
        (call.row, call.input) = (P::Shape::row(row), input);
        call
    }
}

/// Refuses a caller for whom no row and no input could be allowed, and tells the sinks.
pub(crate) fn refuse_hopeless<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: &Subject<P::Policy>,
    adapter: &'static str,
) -> Result<(), Refusal> {
    match could_use::<P>(permdock, subject) {
        true => Ok(()),
        false => Err(permdock.deny(&Evaluation::of(permdock.call::<P>(subject)), adapter)),
    }
}

/// Whether some row and input might be allowed. It records nothing.
pub fn could_use<P: Permission>(
    permdock: &PermDock<P::Policy>,
    subject: &Subject<P::Policy>,
) -> bool {
    let rowless = Evaluation::of(permdock.call::<P>(subject));
    let denials = rowless.denials();
    let has = |reason| denials.iter().any(|denial| denial.reason == reason);
    // Only a row can tell whether a relation, or a membership of one team or row, holds.
    let awaits_row = has_row::<P>()
        && (has(Reason::RelationUnavailable) || has(Reason::Scope))
        && subject.undelegated(P::SCOPE, P::READ_ONLY).is_none();
    !has(Reason::Deny) && (rowless.could_allow() || awaits_row)
}
