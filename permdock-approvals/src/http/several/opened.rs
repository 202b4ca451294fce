//! A request for several rows, from its caller to its handler.

use std::future::pending;

use permdock_core::{Policy, Subject};

use super::entries::Entries;
use super::rows::{AllRows, AnyRows, Given, Issuer, Sending};
use crate::flow::{Arrival, Commitment, Due, authenticate, tenant_of};
use crate::handle::{PermDock, Refusal};
use crate::http::arguments::{BodyHead, address, envelope, presented, target_extras};
use crate::http::exchange::Exchange;
use crate::http::input::Posted;
use crate::http::protect::arrival;
use crate::http::responder::{Rendered, Responder};

/// A request whose caller is known, and whose body has arrived.
pub struct Opened<V: Policy> {
    permdock: PermDock<V>,
    subject: Subject<V>,
    given: Given,
    arrival: Arrival,
    responder: Responder,
}

/// A call for several rows that has passed every check, and has spent nothing yet.
pub struct Ready<V: Policy, R> {
    rows: R,
    due: Box<Due>,
    subject: Subject<V>,
    responder: Responder,
}

impl<V: Policy<Principal: Send + Sync>> Opened<V> {
    /// Reads all that the checks `E` need of a request.
    pub async fn of<E, X, States>(
        permdock: &PermDock<V>,
        exchange: &mut X,
    ) -> Result<Self, Box<Rendered>>
    where
        E: Entries<X, States, Policy = V>,
        X: Exchange<Policy = V>,
    {
        let (settings, responder) = (&permdock.shared.http, Responder::of(permdock, exchange));
        let read = async {
            // No layer checks all of these, so one that can ask is always in conflict with them.
            settings.layers.refuse_inside("several rows", || exchange.asking_layer())?;
            let subject = authenticate(permdock, exchange.subject()).await?;
            E::admit(permdock, &subject, X::ADAPTER)?;
            let (mut arrival, limits) =
                (arrival(X::ADAPTER, exchange.method()), settings.body_limits);
            let (posted, body) = if E::reads_body() {
                let (posted, sent) = Posted::read(exchange, settings).await?;
                let extras = posted.extras();
                (Some((posted, arrival.sent.insert(sent).len())), extras)
            } else {
                (None, BodyHead::of(exchange).extras(limits, exchange.body(limits.bytes)).await?)
            };
            let target = target_extras(exchange).await?;
            arrival.envelope = Some(envelope(presented(exchange), address(exchange), target, body));
            let given = Given {
                path: exchange.parameters().await.unwrap_or_default(),
                states: E::keep_states(exchange)?,
                is_routed: exchange.is_routed(),
                body_limit: limits.bytes,
                deadline: permdock.shared.ledger.deadline,
                tenant: tenant_of(&subject),
                posted,
            };
            Ok::<_, Refusal>((subject, given, arrival))
        };
        let (subject, given, arrival) = read.await.map_err(|refusal| responder.refuse(refusal))?;
        Ok(Self { permdock: permdock.clone(), subject, given, arrival, responder })
    }

    /// Loads the rows, and decides the call.
    pub fn check<R: AllRows<V>>(
        self,
        mut rows: R,
    ) -> Sending<'static, Result<Ready<V, R>, Box<Rendered>>> {
        let Self { permdock, subject, given, arrival, responder } = self;
        Box::pin(async move {
            let due = load_and_decide(&permdock, &subject, &given, arrival, rows.each()).await;
            let due = due.map_err(|refusal| responder.refuse(refusal))?;
            Ok(Ready { rows, due, subject, responder })
        })
    }
}

fn load_and_decide<'a, V: Policy<Principal: Send + Sync>>(
    permdock: &'a PermDock<V>,
    subject: &'a Subject<V>,
    given: &'a Given,
    arrival: Arrival,
    mut entries: Vec<&'a mut dyn AnyRows<V>>,
) -> Sending<'a, Result<Box<Due>, Refusal>> {
    Box::pin(async move {
        let disguise = |refusal| match refusal {
            // A missing row must look like one that needs signing in.
            Refusal::NotFound if subject.principal().is_none() => Refusal::Anonymous,
            other => other,
        };
        // All ids are read before any row, or a 400 would tell that an earlier row exists.
        let loading: Result<Vec<_>, _> = entries.iter_mut().map(|rows| rows.load(given)).collect();
        for loading in loading.map_err(disguise)? {
            loading.await.map_err(disguise)?;
        }
        let checks = Vec::from_iter(entries.iter().flat_map(|rows| rows.checks()));
        permdock.check_jointly(subject, &checks, arrival, pending()).await
    })
}

impl<V: Policy, R: AllRows<V>> Ready<V, R> {
    /// Spends and runs the handler. Poll it as a `Finishing` on the same `commitment`.
    pub async fn run<Work: Future>(
        self,
        commitment: Commitment,
        handler: impl FnOnce(R::Permits) -> Work,
        succeeded: impl FnOnce(&Work::Output, bool) -> bool,
    ) -> Result<Work::Output, Box<Rendered>> {
        let Self { rows, due, subject, responder } = self;
        let handler = |grants| {
            let work = rows
                .issue(&mut Issuer { grants, subject: &subject, responder: &responder })
                .map(handler);
            async { Some(work?.await) }
        };
        let succeeded = |output: &Option<_>, was_refused| {
            output.as_ref().is_some_and(|it| succeeded(it, was_refused))
        };
        let ran = due.run(&commitment, R::CONSUMES, handler, succeeded).await;
        ran.and_then(|output| output.ok_or(Refusal::NotFound))
            .map_err(|refusal| responder.refuse(refusal))
    }
}
