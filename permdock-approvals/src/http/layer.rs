//! A check that stands around a service which it cannot see into.
//!
//! A layer spends as it enters that service, and hands over the row before the handler's extractors
//! have read the body. So it reads a short body first, and decides again when any other ends late.

use std::sync::{Arc, Mutex, PoisonError};

use permdock_core::engine::{Answers, features, has_row};
use permdock_core::{Permission, Subject};
use serde::de::DeserializeOwned;

use super::body::announced_length;
use super::exchange::Exchange;
use super::form::URL_ENCODED;
use super::input::{essence, is_json};
use super::passed::Passed;
use super::permit::PermitFor;
use super::protect::{check_request, identify};
use super::responder::{Rendered, Responder, is_success};
use super::stacking::Passage;
use super::watch::Watch;
use crate::error::Outage;
use crate::flow::{Authorized, Commitment, Fetch, aside, authenticate, grant_outright};
use crate::handle::{PermDock, Refusal, Shared};
use crate::request::RequestId;

/// A request that a layer has checked.
pub enum Entered<P: Permission> {
    /// There is nothing to spend, and nothing to watch.
    Plain(Left<P>),
    /// The layer has more to do.
    Involved(Box<Involved<P>>),
}

/// A call that a layer has yet to spend, or whose body it must watch.
pub struct Involved<P: Permission> {
    passed: Passed<P>,
    passage: Option<Passage>,
    /// For deciding again, since the first subject goes to the handler.
    second_subject: Option<Subject<P::Policy>>,
    late_refusal: LateRefusal,
}

/// Why the call no longer held when its body ended.
type LateRefusal = Arc<Mutex<Option<Refusal>>>;

/// What a layer leaves in the request, for the handler behind it.
pub struct Left<P: Permission> {
    pub(super) authorized: Authorized<P>,
    pub(super) passage: Option<Passage>,
}

/// What a layer still has to do once the inner service has answered.
pub struct Exit {
    shared: Arc<Shared>,
    responder: Responder,
    passage: Option<Passage>,
    spent: Option<RequestId>,
    late_refusal: LateRefusal,
}

/// Checks `P` on a request. `route` is the pattern that it matched, where that is known.
pub async fn enter_layer<P, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    route: impl FnOnce(&X) -> Option<String>,
) -> Result<Entered<P>, Box<Rendered>>
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    let route = || Some(format!("{} {}", exchange.method(), route(exchange)?));
    let passage = permdock.shared.http.layers.enter::<P>(route);
    let passage =
        passage.map_err(|error| Responder::of(permdock, exchange).refuse(error.into()))?;
    let subject = identify::<P, X>(permdock, exchange).await;
    let subject = subject.map_err(|refusal| Responder::of(permdock, exchange).refuse(refusal))?;
    let mut answers = Answers::default();
    let outright = match passage {
        None => grant_outright(permdock, subject, &mut answers),
        Some(_) => Err(subject),
    };
    let subject = match outright {
        Ok(authorized) => return Ok(Entered::Plain(Left { authorized, passage })),
        Err(subject) => subject,
    };
    let reads_ahead =
        const { has_row::<P>() } && is_read_whole(exchange, permdock.shared.http.body_limits.bytes);
    let passed =
        aside(|| check_request::<P, X, State>(permdock, exchange, subject, answers, reads_ahead))
            .await?;
    let passed = match passed {
        Passed { checked, later: None } if passage.is_none() => match checked.into_granted() {
            Ok(authorized) => return Ok(Entered::Plain(Left { authorized, passage })),
            Err(checked) => Passed { checked, later: None },
        },
        passed => passed,
    };
    aside(|| async {
        let mut second_subject = None;
        if passed.watch().is_some() {
            let subject = authenticate(permdock, exchange.subject()).await;
            let refuse = |outage: Outage| Responder::of(permdock, exchange).refuse(outage.into());
            second_subject = Some(subject.map_err(refuse)?);
        }
        Ok(Entered::Involved(Box::new(Involved {
            passed,
            passage,
            second_subject,
            late_refusal: Arc::default(),
        })))
    })
    .await
}

/// Whether the body is one that handlers take whole, so that reading it first changes nothing for them.
fn is_read_whole(exchange: &impl Exchange, limit: usize) -> bool {
    let is_form = |kind| essence(kind) == URL_ENCODED;
    announced_length(exchange).is_some_and(|length| (1..=limit as u64).contains(&length))
        && exchange.header("content-type").is_some_and(|kind| is_json(kind) || is_form(kind))
}

impl<P: Permission> Involved<P> {
    /// What the body must be read through, if it has yet to arrive and that could change the decision.
    pub fn watch(
        &mut self,
        permdock: &PermDock<P::Policy>,
    ) -> Option<Watch<impl Future<Output = bool> + use<P>>> {
        let subject = self.second_subject.take()?;
        let (arrival, watch) = self.passed.later.as_mut()?.again.take()?;
        let confirmation =
            self.passed.checked.confirmation(permdock.clone(), subject, arrival.adapter);
        let late_refusal = Arc::clone(&self.late_refusal);
        Some(watch.confirming(async move {
            let refusal = confirmation.await.err();
            let holds = refusal.is_none();
            *late_refusal.lock().unwrap_or_else(PoisonError::into_inner) = refusal;
            holds
        }))
    }

    /// Spends. With a `commitment`, poll this and the inner service as a `Finishing` on it.
    pub fn spend(
        self: Box<Self>,
        permdock: &PermDock<P::Policy>,
        commitment: Option<&Commitment>,
    ) -> impl Future<Output = Result<(Left<P>, Box<Exit>), Box<Rendered>>> {
        aside(move || async move {
            let Self { passed: Passed { checked, later }, passage, late_refusal, .. } = *self;
            let responder = later.unwrap_or_default().responder;
            let authorized =
                checked.spend(commitment).await.map_err(|refusal| responder.refuse(refusal))?;
            let (shared, spent) = (Arc::clone(&permdock.shared), authorized.clearance.request);
            let exit = Exit { shared, responder, passage: passage.clone(), spent, late_refusal };
            Ok((Left { authorized, passage }, Box::new(exit)))
        })
    }
}

impl<P: Permission> Left<P> {
    /// The mark to put in the request beside this, if the layer can ask for approval.
    #[inline]
    pub fn mark(&self) -> Option<Passage> {
        self.passage
            .clone()
            .filter(|_| const { features::<P>().approvals || features::<P>().tenant_rules })
    }

    /// The permit, for a handler that has no check of its own.
    pub fn into_permit<T: PermitFor<P>>(self, path: &str) -> Result<T, Box<Rendered>> {
        // A call that is behind a layer has been spent, so it is never still due.
        Passed::behind::<T>(self, path)?
            .into_permit()
            .map_err(|_| Responder::at(path).refuse(Refusal::Changed))
    }
}

impl Exit {
    /// Gives the approval back if the handler never started. Returns the reply that must replace the
    /// inner service's answer, which has this `status`, if there is one.
    pub async fn leave(self: Box<Self>, status: u16) -> Option<Box<Rendered>> {
        let Self { shared, responder, passage, spent, late_refusal } = &*self;
        let is_turned_back =
            passage.as_ref().is_some_and(|passage| passage.end(&shared.http.layers));
        if let Some(request) = spent.filter(|_| is_turned_back && !is_success(status, true)) {
            aside(|| shared.give_back(request)).await;
        }
        let refusal = late_refusal.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        Some(responder.refuse(refusal))
    }
}
