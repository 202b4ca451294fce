//! An enforcing check from inside a handler.

mod define;
mod record;

use std::borrow::Borrow;
use std::sync::Arc;

use permdock_core::engine::{OnRow, has_input};
use permdock_core::{Actions, Args, Check, Informed, Permission, Policy, Subject, Wildcard};

pub use self::define::{define_guard, define_refused};
pub use self::record::{GuardRecord, Held};
use crate::error::ConfigError;
use crate::flow::{Clearance, Commitment, Envelope, Extras, Presented, authenticate};
use crate::handle::{PermDock, Refusal};
use crate::http::arguments::{
    BodyHead, address, beside_input, drop_row_id, envelope, presented, target_extras,
};
use crate::http::declaration::Listed;
use crate::http::exchange::Exchange;
use crate::http::manifest::id_parameter;
use crate::http::protect::arrival;
use crate::http::responder::{Rendered, Responder};
use crate::http::tape::{Chunks, Tape};

/// What the macros hand a guard, since only they run before the handler's other extractors.
pub struct GuardShare<S: Chunks> {
    /// The handler's other extractors read the body from a clone of this.
    pub body: Tape<S>,
    /// The handler is polled as a `Finishing` on this.
    pub commitment: Commitment,
    /// What the handler does with its guard.
    pub record: Arc<GuardRecord>,
}

impl<S: Chunks> GuardShare<S> {
    /// Takes the request's body, before anything has read it. `Inside` is the `guard` list.
    pub fn new<Inside: Listed>(body: S) -> Self {
        Self {
            body: Tape::new(body),
            commitment: Commitment::default(),
            record: Arc::new(GuardRecord::new(Inside::KEYS)),
        }
    }
}

impl<S: Chunks> Clone for GuardShare<S> {
    fn clone(&self) -> Self {
        Self {
            body: self.body.clone(),
            commitment: self.commitment.clone(),
            record: Arc::clone(&self.record),
        }
    }
}

/// All of a request that a later check needs.
pub struct Guarded<V: Policy, S: Chunks> {
    subject: Subject<V>,
    permdock: PermDock<V>,
    adapter: &'static str,
    method: String,
    responder: Responder,
    record: Arc<GuardRecord>,
    address: String,
    is_routed: bool,
    presented: Presented,
    target: Extras,
    head: BodyHead,
    body: Option<Tape<S>>,
    commitment: Option<Commitment>,
}

impl<V: Policy, S: Chunks> Guarded<V, S> {
    /// Authenticates the caller. Without a `share`, no call can be approved.
    pub async fn of<X: Exchange<Policy = V>>(
        permdock: &PermDock<V>,
        exchange: &mut X,
        share: Option<GuardShare<S>>,
    ) -> Result<Self, Box<Rendered>> {
        let responder = Responder::of(permdock, exchange);
        let read = async {
            Ok::<_, Refusal>((
                authenticate(permdock, exchange.subject()).await?,
                target_extras(exchange).await?,
            ))
        };
        let (subject, target) = read.await.map_err(|refusal| responder.refuse(refusal))?;
        let record = share.as_ref().map(|share| Arc::clone(&share.record)).unwrap_or_default();
        _ = record.responder.set(responder.clone());
        let (body, commitment) = share.map(|share| (share.body, share.commitment)).unzip();
        Ok(Self {
            subject,
            permdock: permdock.clone(),
            adapter: X::ADAPTER,
            method: exchange.method().to_owned(),
            responder,
            record,
            address: address(exchange),
            is_routed: exchange.is_routed(),
            presented: presented(exchange),
            target,
            head: BodyHead::of(exchange),
            body,
            commitment,
        })
    }

    /// Enforces `P` on these arguments.
    pub async fn assert<'a, P: Permission<Policy = V>>(
        &'a self,
        args: Args<'a, P>,
    ) -> Result<Clearance, Box<Rendered>> {
        let Self { permdock, subject, commitment, record, .. } = self;
        record.refuse_undeclared(P::KEY).map_err(|mistake| self.refuse(mistake.into()))?;
        let (arrival, envelope) = (arrival(self.adapter, &self.method), self.envelope::<P>(args));
        let enforced = permdock
            .enforce_given::<P>(subject, args, arrival, envelope, commitment.as_ref())
            .await;
        enforced
            .inspect(|clearance| record.note_grant(clearance.request))
            .map_err(|refusal| self.refuse(refusal))
    }

    /// Enforces these checks as one call.
    pub async fn assert_all(
        &self,
        checks: &[Check<'_, V>],
    ) -> Result<Vec<Clearance>, Box<Rendered>> {
        let Self { permdock, subject, commitment, record, .. } = self;
        let enforced = async {
            checks.iter().try_for_each(|check| record.refuse_undeclared(check.key()))?;
            let reading =
                async { Ok(self.enveloped(self.target.clone(), self.body_extras().await?)) };
            let due = permdock
                .check_jointly(subject, checks, arrival(self.adapter, &self.method), reading)
                .await?;
            commitment.iter().for_each(|commitment| due.commit_to(commitment));
            due.spend(None).await
        };
        let clearances = enforced.await.map_err(|refusal| self.refuse(refusal))?;
        record.note_grant(clearances.first().and_then(|clearance| clearance.request));
        Ok(clearances)
    }

    async fn envelope<'a, P: Permission<Policy = V>>(
        &'a self,
        args: Args<'a, P>,
    ) -> Result<Envelope, Refusal> {
        let call = self.permdock.call::<P>(&self.subject).with(args);
        let mut target = self.target.clone();
        if let Some((resource, id)) = call.place().row {
            let names: Vec<&str> =
                target.iter().map_while(|(name, _)| name.strip_prefix("path:")).collect();
            let position = id_parameter(resource, &names, || self.is_routed);
            drop_row_id(&mut target, position.map(|at| (at, id.to_string())).as_ref());
        }
        let mut body = self.body_extras().await?;
        if let Some(input) = call.input.filter(|_| has_input::<P>()) {
            body = beside_input(body, input);
        }
        Ok(self.enveloped(target, body))
    }

    /// What the body adds to a token. Only a check that needs approval asks for it.
    async fn body_extras(&self) -> Result<Extras, Refusal> {
        if let Err(spent) = self.record.begin_approval() {
            if let Some(request) = spent {
                self.permdock
                    .shared
                    .abandon(request, "Its call needed a second approval, and did not run.")
                    .await;
            }
            return Err(ConfigError::Setting(
                "two checks of one request need approval, and it can carry only one token; make them one call, with `guard.assert_all(&checks)` or by naming both rows in `#[protect(…)]`",
            ).into());
        }
        let tape = self.body.as_ref().ok_or(ConfigError::Setting(
            "a guard cannot bind an approval to a body that it does not see; take `Guard<…>` by that name, in a handler marked `#[protect(…)]` or `#[public]`",
        ))?;
        Ok(self.head.extras(self.permdock.shared.http.body_limits, tape.whole()).await?)
    }

    fn enveloped(&self, target: Extras, body: Extras) -> Envelope {
        envelope(self.presented, self.address.clone(), target, body)
    }

    /// The rows on which the caller has `P`.
    pub async fn filter<P, Row>(
        &self,
        permission: P,
        mut rows: Vec<Row>,
    ) -> Result<Vec<Row>, Box<Rendered>>
    where
        P: Permission<Policy = V, Shape = OnRow, Input = (), Row: Sync>,
        Row: Borrow<P::Row>,
    {
        self.record.refuse_undeclared(P::KEY).map_err(|mistake| self.refuse(mistake.into()))?;
        let checks = Vec::from_iter(rows.iter().map(|row| Check::new(permission, row.borrow())));
        let informed = self.inform(&checks).await?;
        drop(checks);
        rows.retain(|row| informed.can(permission, row.borrow()));
        self.record.note_grant(None);
        Ok(rows)
    }

    /// Loads the facts of these checks, without enforcing them.
    pub async fn inform(&self, checks: &[Check<'_, V>]) -> Result<Informed<'_, V>, Box<Rendered>> {
        self.permdock
            .inform(self.subject(), checks)
            .await
            .map_err(|outage| self.refuse(outage.into()))
    }

    /// What the caller can do with these rows, and without one.
    pub async fn actions<W: Wildcard<Policy = V>>(
        &self,
        of: W,
        rows: &[W::Row],
    ) -> Result<Actions, Box<Rendered>> {
        self.permdock
            .actions(self.subject(), of, rows)
            .await
            .map_err(|outage| self.refuse(outage.into()))
    }

    /// Who is calling.
    pub fn subject(&self) -> &Subject<V> {
        self.record.note_use();
        &self.subject
    }

    /// The answer for a missing row, which looks like that for a concealed one.
    pub fn not_found(&self) -> Box<Rendered> {
        self.refuse(if self.subject.principal().is_some() {
            Refusal::NotFound
        } else {
            Refusal::Anonymous
        })
    }

    fn refuse(&self, refusal: Refusal) -> Box<Rendered> {
        self.record.note_refusal();
        self.responder.refuse(refusal)
    }
}

impl<V: Policy, S: Chunks> std::fmt::Debug for Guarded<V, S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Guard").field(&self.subject).finish()
    }
}
