//! Changes that the app makes to many requests at once.

use std::time::Duration;

use jiff::Timestamp;
use permdock_core::Policy;
use tokio::time::MissedTickBehavior;

use super::ledger::Ledger;
use super::permdock::PermDock;
use super::previews::WHOLE_AT_ONCE;
use super::retry::retry_on_conflict;
use crate::error::Outage;
use crate::request::{Leaver, Request};
use crate::store::{Query, Selection};

impl<V: Policy> PermDock<V> {
    /// Cancels every open request of someone whose login was revoked, their agents' included.
    /// Returns how many. After an outage, call it again.
    pub async fn cancel_requests_of(&self, leaver: &Leaver) -> Result<usize, Outage> {
        let cancel = |request: &Request, now| {
            request
                .cancelled(None, Some("The requester's login was revoked."), now)
                .filter(|_| request.was_made_by(leaver))
        };
        self.shared.ledger.change_each(Selection::Due(i64::MAX), cancel).await
    }

    /// Voids the signatures that someone who has left gave to requests that are still open.
    ///
    /// A pending request needs another signer. An approved one is cancelled, since an answered
    /// request never reopens. Returns how many requests changed. After an outage, call it again.
    pub async fn void_signatures_of(&self, leaver: &Leaver) -> Result<usize, Outage> {
        self.shared
            .ledger
            .change_each(Selection::Due(i64::MAX), |request, now| {
                request.without_signature_of(leaver, now)
            })
            .await
    }

    /// Records the expiries and escalations that are due, each once across all processes, and
    /// sends their events. Returns how many. Both take effect on time without it.
    pub async fn sweep(&self) -> Result<usize, Outage> {
        let ledger = &self.shared.ledger;
        ledger.change_each(Selection::Due(ledger.now().as_millisecond()), Request::swept).await
    }

    /// Sweeps for ever, and logs outages. Spawn it once in each process.
    pub async fn sweep_every(self, period: Duration) {
        let mut ticks = tokio::time::interval(period.max(Duration::from_secs(1)));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            if let Err(outage) = self.sweep().await {
                tracing::error!(cause = ?outage.to_string(), "PermDock could not sweep");
            }
        }
    }
}

impl Ledger {
    /// Stores `change` of each selected request for which there is one, and counts those.
    async fn change_each(
        &self,
        selection: Selection<'_>,
        change: impl Fn(&Request, Timestamp) -> Option<Request>,
    ) -> Result<usize, Outage> {
        let (mut after, mut changed) = (None, 0);
        loop {
            let batch = self
                .list(Query {
                    selection,
                    after: after.as_deref(),
                    limit: WHOLE_AT_ONCE,
                    newest_first: false,
                })
                .await?;
            let is_last = batch.len() < WHOLE_AT_ONCE as usize;
            for (id, request) in batch {
                after = Some(id);
                changed += usize::from(self.change(request, &change).await?);
            }
            if is_last {
                return Ok(changed);
            }
        }
    }

    /// Stores `change` of a request, if there is one, and says whether there was.
    pub(crate) async fn change(
        &self,
        mut known: Option<Request>,
        change: impl Fn(&Request, Timestamp) -> Option<Request>,
    ) -> Result<bool, Outage> {
        let Some(id) = known.as_ref().map(|request| request.id) else { return Ok(false) };
        let change = &change;
        retry_on_conflict(|| {
            // The caller's copy saves the first attempt a read.
            let known = known.take();
            async move {
                let current = if known.is_some() { known } else { self.get(id).await? };
                let Some(request) = current else { return Ok(Some(false)) };
                let Some(next) = change(&request, self.now()) else { return Ok(Some(false)) };
                Ok(self.replace(&request, next).await?.map(|_| true))
            }
        })
        .await
    }
}
