//! What a decided call must spend and record before it runs.

use std::sync::Arc;
use std::time::Duration;

use permdock_core::engine::{DeniedCall, Evaluation, Grant, Metered};
use permdock_core::{Membership, Permission, Token};
use tracing::Instrument;

use super::approval::Halt;
use super::clearance::Clearance;
use super::finish::Commitment;
use crate::error::{ConfigError, Outage};
use crate::events::DecisionEvent;
use crate::evidence::Elevated;
use crate::handle::{Change, Denied, Refusal, Shared, Via, contended};
use crate::request::Request;
use crate::store::{Charge, Written};

/// A decision with all that follows from it. It borrows nothing, and spending it decides nothing.
pub(crate) struct Due {
    shared: Arc<Shared>,
    approval: Option<Request>,
    grant: Grant,
    elevation: Option<Membership>,
    /// For the evidence, if the call breaks the glass or activates a role.
    elevated: Option<Elevated>,
    event: Option<DecisionEvent>,
    /// The refusal, without its reason, of a call that finds its approval or its quota gone.
    too_late: Box<Denied>,
}

impl Due {
    /// `token` is for the call's event.
    pub(super) fn of<P: Permission>(
        shared: &Arc<Shared>,
        evaluation: Evaluation<'_, P>,
        approval: Option<Request>,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Self {
        let (call, elevation) = (evaluation.call, evaluation.call.elevated_membership());
        let event = shared.event(&evaluation, token, adapter);
        let too_late = DeniedCall {
            permission: P::KEY,
            scope: P::SCOPE,
            resource: P::RESOURCE,
            denials: Vec::new(),
            alternatives: Vec::new(),
            concealed: false,
        };
        Self {
            shared: Arc::clone(shared),
            elevated: Elevated::of(&evaluation, elevation.as_ref(), approval.as_ref()),
            too_late: Denied::new(too_late, None, call.subject.principal().is_none(), call.now()),
            grant: evaluation.grant,
            approval,
            elevation,
            event,
        }
    }

    /// Whether spending it writes to the store.
    pub(super) fn writes(&self) -> bool {
        self.approval.is_some() || self.grant.metered.is_some() || self.elevated.is_some()
    }

    /// Binds a call that spends an approval to run to its end. Call it before [`spend`](Self::spend).
    pub(crate) fn commit_to(&self, commitment: &Commitment) {
        if self.approval.is_some() {
            commitment.make(&self.shared);
        }
    }

    /// Writes the record of elevated access now. It is for a call that will be spent in the app's
    /// own transaction, whose rollback must not take the record with it.
    pub(super) async fn record_elevated(&mut self) -> Result<(), Outage> {
        match self.elevated.take() {
            Some(elevated) => {
                self.shared.ledger.write(None, None, Some(&elevated), &mut None).await.map(drop)
            }
            None => Ok(()),
        }
    }

    /// Spends the approval in the store, unless the transaction that consumed it has committed.
    ///
    /// That transaction may still be open, in a layer that commits after the handler. The store then
    /// keeps this waiting until it ends, so it runs as a task that the call waits for only briefly.
    pub(super) async fn ensure_spent(self: Arc<Self>) {
        const PATIENCE: Duration = Duration::from_millis(250);
        let Some(id) = self.approval.as_ref().map(|request| request.id) else {
            return;
        };
        let running = self.shared.running.subscribe();
        let ensuring = async move {
            let is_spent = self
                .shared
                .ledger
                .get(id)
                .await
                .is_ok_and(|now| now.is_some_and(|now| !now.is_open()));
            if !is_spent && self.write(None).await.is_ok() {
                tracing::error!(
                    permission = self.too_late.permission,
                    "a handler consumed an `Unspent` and succeeded without committing its transaction, so PermDock spent its approval afterwards"
                );
            }
            drop(running);
        };
        _ = tokio::time::timeout(PATIENCE, tokio::spawn(ensuring.in_current_span())).await;
    }

    /// Spends the approval and the quota and writes the evidence: all of that, or none.
    pub(crate) async fn spend(&self, via: Via<'_>) -> Result<Clearance, Refusal> {
        let request = self.approval.as_ref().map(|request| request.id);
        let spent = if self.writes() { Box::pin(self.write(via)).await } else { Ok(None) };
        let result = match spent {
            Ok(count) => Ok(Clearance::of(request, &self.grant, count, self.elevation.clone())),
            Err(Halt::Refused(refusal)) => Err(refusal),
            Err(Halt::Denied(denial, request)) => {
                let denied = Denied { denials: vec![denial], request, ..*self.too_late.clone() };
                Err(Refusal::Denied(Box::new(denied)))
            }
        };
        if let Some(event) = &self.event {
            // A denial has a token only if it is about an approval.
            let token = event.token.filter(|_| result.is_ok() || request.is_some());
            self.shared.announce(DecisionEvent { token, ..event.clone() }, result.as_ref());
        }
        result
    }

    /// Returns the quota's new count.
    async fn write(&self, mut via: Via<'_>) -> Result<Option<u64>, Halt> {
        let (ledger, metered) = (&self.shared.ledger, self.grant.metered.as_ref());
        let charge = metered.map(|Metered { limit, counter, .. }| Charge {
            counter: counter.key.clone(),
            resets_at: counter.resets_at,
            cap: (!limit.soft).then_some(limit.count),
        });
        let now = ledger.now();
        let before = self.approval.clone().map(|request| request.read_at(now));
        let mut next = before
            .as_ref()
            .map(|request| request.consumed(now).ok_or_else(|| Halt::state(request)))
            .transpose()?;
        let change = before
            .as_ref()
            .zip(next.as_mut())
            .map(|(before, next)| Change::Replace { before, next });
        let written =
            ledger.write(change, charge.as_ref(), self.elevated.as_ref(), &mut via).await?;
        match (written, before, metered) {
            (Written::Done(count), ..) => Ok(count),
            (Written::Exhausted, _, Some(metered)) => Err(Halt::Denied(metered.exhausted(), None)),
            // An approved request changes only by ending, so there is nothing to try again.
            (Written::Conflict, Some(before), _) => {
                Err(match ledger.get_via(before.id, &mut via).await? {
                    Some(ended) if !ended.is_open() => Halt::state(&ended),
                    None if via.is_some() => ConfigError::Setting(
                        "an approval must be consumed in a transaction on its store's own database",
                    )
                    .into(),
                    _ => contended().into(),
                })
            }
            _ => Err(contended().into()),
        }
    }
}
