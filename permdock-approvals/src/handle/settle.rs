//! Asks for, or spends, what a call needs: its approval and its quota.

use permdock_core::__private::Proposal;
use permdock_core::{Denial, Detail, Reason, Token};

use super::ledger::{Change, Via, contended, failed};
use super::permdock::Shared;
use crate::error::ConfigError;
use crate::refusal::Refusal;
use crate::request::{Request, RequestId, Status};
use crate::store::{Charge, Written};

/// What the caller offers as the call's token.
#[derive(Clone, Copy, Debug)]
pub enum Presented {
    /// It asks, and spends nothing.
    Nothing,
    /// It resumes.
    Token(Token),
    /// It sent something that is no token.
    Garbage,
    /// It cannot carry a token, so the call resumes if it is approved, and otherwise asks.
    Itself,
}

/// How a call that the policy allows is still stopped.
pub(super) enum Halt {
    Denied(Denial, Option<RequestId>),
    Exhausted,
    Refused(Refusal),
}

impl<T: Into<Refusal>> From<T> for Halt {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

impl Halt {
    fn detail(detail: &'static str, request: Option<RequestId>) -> Self {
        Self::Denied(Denial::new(Reason::Approval, Some(Detail::Approval(detail))), request)
    }

    fn state(request: &Request) -> Self {
        Self::detail(request.denial_detail(), Some(request.id))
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
                request.bookkeeping.link = self.ledger.link(request.id);
                return Err(match request.is_open() {
                    true => Refusal::ApprovalRequired(Box::new(request)).into(),
                    false => Halt::state(&request),
                });
            }
        };
        // Only the very same caller and call learn that the other token exists.
        Err(match other.filter(|other| other.is_stale_for(proposal)) {
            // The call itself may be what changed the row, and must not be told to ask again.
            Some(used) if used.consumed_at.is_some() => Halt::state(&used),
            Some(stale) => Halt::Denied(Denial::new(Reason::StaleApproval, None), Some(stale.id)),
            None => Halt::detail("approval-mismatch", None),
        })
    }

    async fn approved(&self, proposal: &Proposal) -> Result<Request, Halt> {
        let latest = self.ledger.latest(proposal.token).await?;
        self.usable(latest.ok_or(Halt::detail("approval-not-found", None))?, proposal)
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

    /// Spends the approval and the quota together, or neither. Returns the quota's new count.
    pub(super) async fn spend(
        &self,
        approval: Option<Request>,
        charge: Option<&Charge>,
        mut via: Via<'_>,
    ) -> Result<Option<u64>, Halt> {
        if approval.is_none() && charge.is_none() {
            return Ok(None);
        }
        let now = self.ledger.now();
        let before = approval.map(|request| request.read_at(now));
        let mut next = before
            .as_ref()
            .map(|request| request.consumed(now).ok_or_else(|| Halt::state(request)))
            .transpose()?;
        let change = before
            .as_ref()
            .zip(next.as_mut())
            .map(|(before, next)| Change::Replace { before, next });
        match (self.ledger.write(change, charge, &mut via).await?, before) {
            (Written::Done(count), _) => Ok(count),
            (Written::Exhausted, _) => Err(Halt::Exhausted),
            // An approved request changes only by ending, so there is nothing to try again.
            (Written::Conflict, Some(before)) => {
                Err(match self.ledger.get_via(before.id, &mut via).await? {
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
