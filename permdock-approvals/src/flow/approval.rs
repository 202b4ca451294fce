//! Finds the approval that a call may spend, or asks for one.

use permdock_core::engine::Proposal;
use permdock_core::{ApprovalFailure, Denial, Detail, Reason};

use super::arrival::Presented;
use crate::handle::{Refusal, Shared, failed};
use crate::request::{Request, RequestId, Status};

/// How a call that the policy allows is still stopped.
pub(super) enum Halt {
    Denied(Denial, Option<RequestId>),
    Refused(Refusal),
}

impl<T: Into<Refusal>> From<T> for Halt {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

impl Halt {
    fn detail(failure: ApprovalFailure, request: Option<RequestId>) -> Self {
        Self::Denied(Denial::new(Reason::Approval, Some(Detail::Approval(failure))), request)
    }

    pub(super) fn state(request: &Request) -> Self {
        Self::detail(request.failure(), Some(request.id))
    }
}

impl Shared {
    /// The approved request that a call may spend. Without a token, it asks for one.
    pub(super) async fn approval(
        &self,
        proposal: &Proposal,
        presented: Presented,
        adapter: &str,
    ) -> Result<Request, Halt> {
        let other = match presented {
            Presented::Token(token) if token == proposal.token => {
                return self.approved(proposal).await;
            }
            Presented::Token(token) => self.ledger.latest(token).await?,
            Presented::Garbage => None,
            Presented::Nothing | Presented::Itself => {
                let mut request = self.ask(proposal, adapter, None).await?;
                if matches!(presented, Presented::Itself) && request.status == Status::Approved {
                    return self.usable(request, proposal);
                }
                request.bookkeeping.link = self.ledger.link(&request);
                return Err(match request.is_open() {
                    true => Refusal::ApprovalRequired(Box::new(request)).into(),
                    false => Halt::state(&request),
                });
            }
        };
        // The presented token is not this call's. Say more than that only if it belongs to the same
        // caller and call, in an earlier state of the row.
        Err(match other.filter(|other| other.is_stale_for(proposal)) {
            // If that approval was used, its own run may have changed the row, so do not suggest
            // asking again.
            Some(used) if used.consumed_at.is_some() => Halt::state(&used),
            Some(stale) => Halt::Denied(Denial::new(Reason::StaleApproval, None), Some(stale.id)),
            None => Halt::detail(ApprovalFailure::Mismatch, None),
        })
    }

    async fn approved(&self, proposal: &Proposal) -> Result<Request, Halt> {
        let latest = self.ledger.latest(proposal.token).await?;
        self.usable(latest.ok_or(Halt::detail(ApprovalFailure::NotFound, None))?, proposal)
    }

    fn usable(&self, request: Request, proposal: &Proposal) -> Result<Request, Halt> {
        // The token covers the terms, so they differ only if the record was changed.
        if request.approvers != proposal.approvers {
            return Err(failed(format!(
                "request {} names other approvers than the policy",
                request.id
            ))
            .into());
        }
        match request.consumed(self.ledger.now()) {
            Some(_) => Ok(request),
            None => Err(Halt::state(&request)),
        }
    }

    /// Cancels the approval of a call that can never run, even if that call has spent it.
    pub(crate) async fn abandon(&self, id: RequestId, why: &str) {
        let cancelled = |request: &Request, now| {
            Request { consumed_at: None, ..request.clone() }.cancelled(None, Some(why), now)
        };
        if let Err(outage) = self.ledger.change(id, &cancelled).await {
            tracing::error!(request = %id, cause = ?outage.to_string(), "PermDock could not cancel the approval of a call that cannot run");
        }
    }

    /// Makes a spent approval usable again. It is only for a call that provably never started.
    pub(crate) async fn give_back(&self, id: RequestId) {
        let unspent = |request: &Request, _| {
            request.consumed_at.map(|_| Request { consumed_at: None, ..request.clone() })
        };
        if let Err(outage) = self.ledger.change(id, &unspent).await {
            tracing::error!(request = %id, cause = ?outage.to_string(), "PermDock could not give back the approval of a call that never started");
        }
    }
}
