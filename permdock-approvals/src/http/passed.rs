//! A request between its check and its handler.

use permdock_core::Permission;

use super::layer::Left;
use super::permit::PermitFor;
use super::responder::{Rendered, Responder};
use super::stacking::{Passage, unspent_conflict};
use super::watch::Watch;
use crate::flow::{Arrival, Authorized, Checked, Commitment, aside, may_spend};
use crate::handle::PermDock;

/// A call that has passed its check. It is spent only once the handler's extractors have succeeded.
pub struct Passed<P: Permission> {
    pub(super) checked: Checked<P>,
    /// Boxed, because a plain call has none.
    pub(super) later: Option<Box<Later>>,
}

/// What is needed to refuse the call after the framework has taken the request.
#[derive(Default)]
pub(super) struct Later {
    pub(super) responder: Responder,
    /// For deciding again, if the body has yet to be read.
    pub(super) again: Option<(Arrival, Watch)>,
    /// Through the layer that has already spent the call.
    passage: Option<Passage>,
}

impl<P: Permission> Passed<P> {
    /// `again` is how the call arrived, if its caller could still keep the handler waiting.
    #[inline]
    pub fn new(
        checked: Checked<P>,
        again: Option<Arrival>,
        responder: impl FnOnce() -> Responder,
    ) -> Self {
        let later = (checked.is_due() || again.is_some()).then(|| {
            let again = again.map(|arrival| (arrival, Watch::default()));
            Box::new(Later { responder: responder(), again, passage: None })
        });
        Self { checked, later }
    }

    /// A call that was granted outright.
    #[inline]
    pub fn outright(authorized: Authorized<P>) -> Self {
        Self { checked: Checked::plain(authorized), later: None }
    }

    /// Takes over a call from a layer of the same permission, for a handler that takes a `T`.
    pub fn behind<T: PermitFor<P>>(left: Left<P>, path: &str) -> Result<Self, Box<Rendered>> {
        let Left { authorized, passage } = left;
        if T::CONSUMES && may_spend::<P>() {
            let mistake = unspent_conflict(P::KEY);
            passage.iter().for_each(|passage| passage.turn_back(Some(&mistake)));
            return Err(Responder::at(path).refuse(mistake.into()));
        }
        Ok(Self {
            checked: authorized.into(),
            later: passage.is_some().then(|| Box::new(Later { passage, ..Later::default() })),
        })
    }

    /// What the body must be read through, if waiting for it could change the decision.
    #[inline]
    pub fn watch(&self) -> Option<Watch> {
        self.later.as_ref()?.again.as_ref().map(|(_, watch)| watch.share())
    }

    /// Says that one of the handler's extractors has rejected the request.
    #[cold]
    pub fn rejected(self) {
        if let Some(passage) = self.later.and_then(|later| later.passage) {
            passage.turn_back(None);
        }
    }

    /// Whether the handler's extractors have had to wait for the body.
    #[inline]
    pub fn is_stale(&self) -> bool {
        self.later
            .as_ref()
            .and_then(|later| later.again.as_ref())
            .is_some_and(|(_, watch)| watch.has_waited())
    }

    /// Loads the row and decides again.
    pub async fn refresh(&mut self, permdock: &PermDock<P::Policy>) -> Result<(), Box<Rendered>> {
        if let Some(Later { responder, again, .. }) = self.later.as_deref_mut()
            && let Some((arrival, _)) = again.take()
        {
            let refreshed = aside(|| self.checked.refresh(permdock, arrival)).await;
            refreshed.map_err(|refusal| responder.refuse(refusal))?;
        }
        Ok(())
    }

    /// The permit of a call that has nothing to spend. Any other must be [`run`](Self::run).
    #[inline(always)]
    pub fn into_permit<T: PermitFor<P>>(self) -> Result<T, Self> {
        let Self { checked, later } = self;
        match checked.into_granted() {
            Ok(authorized) => Ok(T::from_authorized(authorized, None)),
            Err(checked) => Err(Self { checked, later }),
        }
    }

    /// Spends and runs the handler. Poll it as a `Finishing` on the same `commitment`.
    pub async fn run<T: PermitFor<P>, Work: Future>(
        self,
        commitment: Commitment,
        handler: impl FnOnce(T) -> Work,
        succeeded: impl FnOnce(&Work::Output, bool) -> bool,
    ) -> Result<Work::Output, Box<Rendered>> {
        let responder = self.later.unwrap_or_default().responder;
        let handler = |authorized| handler(T::from_authorized(authorized, Some(&responder)));
        let ran = self.checked.run(&commitment, T::CONSUMES, handler, succeeded).await;
        ran.map_err(|refusal| responder.refuse(refusal))
    }
}
