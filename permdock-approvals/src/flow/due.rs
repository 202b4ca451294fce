//! What a decided call must spend and record before it runs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use permdock_core::engine::{Metered, Part};
use permdock_core::{Policy, RuleRef, Subject, Token};
use tracing::Instrument;

use super::approval::Halt;
use super::clearance::Clearance;
use super::finish::Commitment;
use crate::error::{ConfigError, Outage};
use crate::events::DecisionEvent;
use crate::evidence::Elevated;
use crate::handle::{Change, Denied, Refusal, Shared, Via, contended};
use crate::request::{Request, RequestId};
use crate::store::{Charge, Written};

/// A decision with all that follows from it. It borrows nothing, and spending it decides nothing.
pub(crate) struct Due {
    shared: Arc<Shared>,
    approval: Option<Request>,
    /// The call's checks, of which there is at least one, each with its event for the sinks.
    checks: Vec<(Part, Option<DecisionEvent>)>,
    /// For the evidence, each check that breaks the glass or activates a role.
    elevated: Vec<Elevated>,
    is_anonymous: bool,
}

/// What a call adds to one counter, with the position and the quota of its strictest check.
struct Counted<'a> {
    charge: Charge,
    position: usize,
    metered: &'a Metered,
}

impl Counted<'_> {
    /// The count with this call, going by what was read when it was decided.
    fn expected(&self) -> Option<u64> {
        Some(self.metered.used?.saturating_add(self.charge.calls.into()))
    }
}

impl Due {
    /// The rules and the `token` are for the events.
    pub(super) fn of<V: Policy>(
        shared: &Arc<Shared>,
        subject: &Subject<V>,
        parts: Vec<(Part, Option<RuleRef>)>,
        approval: Option<Request>,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Box<Self> {
        let elevated = parts
            .iter()
            .filter_map(|(part, _)| Elevated::of(subject, part, approval.as_ref()))
            .collect();
        let checks = parts.into_iter().map(|(part, rule)| {
            let event =
                shared.is_logged().then(|| shared.event(subject, &part, rule, token, adapter));
            (part, event)
        });
        let (shared, checks) = (Arc::clone(shared), checks.collect());
        Box::new(Self {
            shared,
            approval,
            checks,
            elevated,
            is_anonymous: subject.principal().is_none(),
        })
    }

    /// The request that it will spend.
    pub(super) fn request(&self) -> Option<RequestId> {
        self.approval.as_ref().map(|request| request.id)
    }

    /// The key of its first permission, for the log.
    pub(super) fn permission(&self) -> &'static str {
        self.checks.first().map_or("", |(part, _)| part.permission)
    }

    /// Whether spending it writes to the store.
    pub(super) fn writes(&self) -> bool {
        let counts = self.checks.iter().any(|(part, _)| part.grant.metered.is_some());
        self.approval.is_some() || counts || !self.elevated.is_empty()
    }

    /// Sorted by counter.
    fn counted(&self) -> Vec<Counted<'_>> {
        let mut counted = BTreeMap::new();
        for (position, (part, _)) in self.checks.iter().enumerate() {
            let Some(metered @ Metered { limit, counter, .. }) = &part.grant.metered else {
                continue;
            };
            let cap = (!limit.soft).then_some(limit.count);
            let charge = Charge {
                counter: counter.key.clone(),
                calls: 0,
                resets_at: counter.resets_at,
                cap,
            };
            let known =
                counted.entry(&counter.key).or_insert(Counted { charge, position, metered });
            known.charge.calls += 1;
            if cap.is_some_and(|cap| known.charge.cap.is_none_or(|known| cap < known)) {
                (known.charge.cap, known.position, known.metered) = (cap, position, metered);
            }
        }
        counted.into_values().collect()
    }

    /// Refuses a call whose rows each fit in their quota, but do not all fit together.
    pub(super) fn refuse_over_quota(&self) -> Result<(), Refusal> {
        let is_over = |it: &&Counted<'_>| {
            it.expected().zip(it.charge.cap).is_some_and(|(count, cap)| count > cap.into())
        };
        match self.counted().iter().find(is_over) {
            Some(over) => {
                Err(self.refuse(Halt::Denied(over.metered.exhausted(), None), over.position))
            }
            None => Ok(()),
        }
    }

    /// The refusal of the whole call, in the name of the check at `position`. The sinks are told.
    pub(super) fn refuse(&self, halt: Halt, position: usize) -> Refusal {
        let is_about_approval = self.approval.is_some() || !matches!(halt, Halt::Denied(_, None));
        let refusal = match (halt, self.checks.get(position)) {
            (Halt::Denied(denial, request), Some((part, _))) => {
                Refusal::Denied(Denied::despite_policy(part, denial, request, self.is_anonymous))
            }
            (Halt::Denied(..), None) => contended().into(),
            (Halt::Refused(refusal), _) => refusal,
        };
        for (part, event) in &self.checks {
            let event = event.clone().map(|event| DecisionEvent {
                token: event.token.filter(|_| is_about_approval),
                ..event
            });
            self.shared.announce(part.permission, event, Err(&refusal));
        }
        refusal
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
        self.record(&self.elevated).await?;
        self.elevated.clear();
        Ok(())
    }

    async fn record(&self, elevated: &[Elevated]) -> Result<(), Outage> {
        for elevated in elevated {
            self.shared.ledger.write(None, &[], Some(elevated), &mut None).await?;
        }
        Ok(())
    }

    /// Spends the approval in the store, unless the transaction that consumed it has committed.
    ///
    /// That transaction may still be open, in a layer that commits after the handler. The store then
    /// keeps this waiting until it ends, so it runs as a task that the call waits for only briefly.
    pub(super) async fn ensure_spent(self: Arc<Self>) {
        const PATIENCE: Duration = Duration::from_millis(250);
        let Some(id) = self.request() else {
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
            if !is_spent && self.write(&self.counted(), None).await.is_ok() {
                tracing::error!(
                    permission = self.permission(),
                    "a handler consumed an `Unspent` and succeeded without committing its transaction, so PermDock spent its approval afterwards"
                );
            }
            drop(running);
        };
        _ = tokio::time::timeout(PATIENCE, tokio::spawn(ensuring.in_current_span())).await;
    }

    /// Spends the approval and the quotas and writes the evidence: all of that, or none. Gives a
    /// clearance for each check.
    pub(crate) async fn spend(&self, via: Via<'_>) -> Result<Vec<Clearance>, Refusal> {
        let counted = self.counted();
        let written =
            if self.writes() { Box::pin(self.write(&counted, via)).await } else { Ok(None) };
        let first_count = written.map_err(|(halt, position)| self.refuse(halt, position))?;
        let clearances = self.checks.iter().map(|(part, event)| {
            let own = part.grant.metered.as_ref().map(|metered| &metered.counter.key);
            let count = match counted.iter().position(|it| Some(&it.charge.counter) == own) {
                Some(0) => first_count,
                other => other.and_then(|at| counted[at].expected()),
            };
            let elevation = part.elevation.clone().map(|(membership, _)| membership);
            let clearance = Clearance::of(self.request(), &part.grant, count, elevation);
            self.shared.announce(part.permission, event.clone(), Ok(&clearance));
            clearance
        });
        Ok(clearances.collect())
    }

    /// Returns the first counter's new count, or else what stopped it, and at which check.
    async fn write(
        &self,
        counted: &[Counted<'_>],
        via: Via<'_>,
    ) -> Result<Option<u64>, (Halt, usize)> {
        let charges = Vec::from_iter(counted.iter().map(|it| it.charge.clone()));
        if let Some(count) = self.write_charges(&charges, via).await.map_err(|halt| (halt, 0))? {
            return Ok(count);
        }
        // The store does not say which counter was full, so name the one that was closest to it.
        let room =
            |it: &Counted<'_>| Some(u64::from(it.charge.cap?).saturating_sub(it.expected()?));
        Err(match counted.iter().min_by_key(|it| room(it).unwrap_or(u64::MAX)) {
            Some(full) => (Halt::Denied(full.metered.exhausted(), None), full.position),
            None => (contended().into(), 0),
        })
    }

    /// `None` if a counter is full.
    async fn write_charges(
        &self,
        charges: &[Charge],
        mut via: Via<'_>,
    ) -> Result<Option<Option<u64>>, Halt> {
        let ledger = &self.shared.ledger;
        // Several checks may concern several tenants, and one write adds to only one tenant's chain.
        let elevated = match self.checks.len() {
            1 => self.elevated.first(),
            _ => self.record(&self.elevated).await.map(|()| None)?,
        };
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
        match (ledger.write(change, charges, elevated, &mut via).await?, before) {
            (Written::Done(count), _) => Ok(Some(count)),
            (Written::Exhausted, _) => Ok(None),
            // An approved request changes only by ending, so there is nothing to try again.
            (Written::Conflict, Some(before)) => {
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
