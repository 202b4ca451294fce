//! Opens a request for approval.

use permdock_core::__private::Proposal;

use super::ledger::{MAX_TRIES, contended};
use super::permdock::Shared;
use crate::error::Outage;
use crate::refusal::Refusal;
use crate::request::{PlanStep, Request};
use crate::store::{Query, Selection, Written};

/// How many of a row's earlier requests a new one looks at.
const RECENT: u32 = 50;

impl Shared {
    /// The token's live request, made now if there is none.
    pub(crate) async fn ask(
        &self,
        proposal: &Proposal,
        adapter: &str,
        plan: Option<PlanStep>,
    ) -> Result<Request, Refusal> {
        for _ in 0..MAX_TRIES {
            let latest = self.ledger.latest(proposal.token).await?;
            if let Some(lapsed) = latest.as_ref().filter(|latest| latest.bookkeeping.lapsed) {
                // So that the evidence says nobody answered, even where no sweep runs.
                self.ledger.change(Some(lapsed.clone()), Request::swept).await?;
            }
            let now = self.ledger.now();
            let request = match latest {
                Some(live) if live.is_live(now) => return Ok(live),
                ended => Request {
                    plan: plan.clone(),
                    ..Request::open(proposal, adapter, ended.as_ref(), now)
                },
            };
            match self.ledger.create(&request, self.max_pending).await? {
                Written::Done(_) => {
                    self.supersede(&request).await;
                    return Ok(request);
                }
                Written::OverCap => return Err(Refusal::TooManyPending),
                Written::Conflict | Written::Exhausted => {}
            }
        }
        Err(contended().into())
    }

    /// Cancels the open requests for an earlier state of the same row. They could not be used
    /// anyway, so a failure only leaves them in the inbox.
    async fn supersede(&self, newer: &Request) {
        let Some(row) = newer.row_key() else {
            return;
        };
        let newer_id = newer.id.to_string();
        let cancel = |request: &Request, now| {
            request
                .cancelled(None, Some("The row has changed since."), now)
                .filter(|_| request.is_superseded_by(newer))
        };
        let earlier = Query {
            selection: Selection::Row(&row),
            after: Some(&newer_id),
            limit: RECENT,
            newest_first: true,
        };
        let cancelled = async {
            for (_, request) in self.ledger.list(earlier).await? {
                self.ledger.change(request, cancel).await?;
            }
            Ok::<_, Outage>(())
        };
        if let Err(outage) = cancelled.await {
            tracing::warn!(cause = ?outage.to_string(), "PermDock could not cancel superseded requests");
        }
    }
}
