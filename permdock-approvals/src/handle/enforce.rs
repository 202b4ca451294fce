//! Enforcing a call: decide, then ask for or spend its approval.

use permdock_core::__private::{Arguments, Call, Outcome, Proposal, outcome, propose, refused};
use permdock_core::{Args, Denial, Detail, Permission, Policy, Reason, Subject, Token};

use super::ledger::{MAX_TRIES, contended, failed};
use super::permdock::{PermDock, Shared};
use crate::error::ConfigError;
use crate::refusal::{Denied, Refusal};
use crate::request::{Request, RequestId};
use crate::store::Created;

/// A call may run now.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Clearance {
    /// The request that was spent on it, if it needed approval.
    pub request: Option<RequestId>,
}

/// What the caller offers as the call's token.
#[derive(Clone, Copy)]
pub(crate) enum Presented {
    Nothing,
    Token(Token),
    Garbage,
}

/// How a call arrived.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    pub(crate) adapter: &'static str,
    pub(crate) presented: Presented,
    pub(crate) arguments: Arguments<'a>,
}

/// How a call that needs approval fails.
enum Halt {
    Denied(Denial, Option<RequestId>),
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

impl<V: Policy> PermDock<V> {
    /// Decides a call, and asks for approval if it needs one. Run the call only on `Ok`.
    ///
    /// Asking again returns the same request, and never spends it: that takes [`resume`](Self::resume).
    pub async fn enforce<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
    ) -> Result<Clearance, Refusal> {
        self.in_process(Call::<P>::new(subject, args), Presented::Nothing).await
    }

    /// Decides the call again, compares it with `token`, and spends its approval, exactly once.
    ///
    /// A refusal leaves the approval unspent. If the call needs no approval, the token is ignored.
    pub async fn resume<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
        token: Token,
    ) -> Result<Clearance, Refusal> {
        self.in_process(Call::<P>::new(subject, args), Presented::Token(token)).await
    }

    async fn in_process<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        presented: Presented,
    ) -> Result<Clearance, Refusal> {
        match outcome(call) {
            Outcome::Granted => Ok(Clearance::default()),
            Outcome::Denied => Err(Denied::refusal(refused(call, None), None)),
            Outcome::ApprovalRequired => {
                self.hold(
                    call,
                    Attempt { adapter: "direct", presented, arguments: Arguments::default() },
                )
                .await
            }
        }
    }

    /// Asks for, or spends, the approval of a call that needs one.
    pub(crate) async fn hold<P: Permission<Policy = V>>(
        &self,
        call: Call<'_, P>,
        attempt: Attempt<'_>,
    ) -> Result<Clearance, Refusal> {
        let mut proposal = propose(call, attempt.arguments).map_err(|cause| {
            ConfigError::Wiring(format!("`{}` needs approval, but {cause}", P::KEY))
        })?;
        proposal.ttl = proposal.ttl.min(self.window);
        match self.shared.settle(&proposal, attempt).await {
            Ok(request) => Ok(Clearance { request: Some(request) }),
            Err(Halt::Denied(denial, request)) => {
                Err(Denied::refusal(refused(call, Some(denial)), request))
            }
            Err(Halt::Refused(refusal)) => Err(refusal),
        }
    }
}

impl Shared {
    async fn settle(&self, proposal: &Proposal, attempt: Attempt<'_>) -> Result<RequestId, Halt> {
        let other = match attempt.presented {
            Presented::Token(token) if token == proposal.token => {
                return self.spend(proposal).await;
            }
            Presented::Token(token) => self.ledger.latest(token).await?,
            Presented::Garbage => None,
            Presented::Nothing => {
                let request = self.ask(proposal, attempt.adapter).await?;
                return Err(match request.is_open() {
                    true => Refusal::ApprovalRequired(Box::new(request)).into(),
                    false => Halt::state(&request),
                });
            }
        };
        // Only the very same caller and call learn that the other token exists.
        Err(match other.filter(|other| other.is_stale_for(proposal)) {
            Some(stale) => Halt::Denied(Denial::new(Reason::StaleApproval, None), Some(stale.id)),
            None => Halt::detail("approval-mismatch", None),
        })
    }

    /// The token's live request, made now if there is none.
    async fn ask(&self, proposal: &Proposal, adapter: &str) -> Result<Request, Refusal> {
        for _ in 0..MAX_TRIES {
            let latest = self.ledger.latest(proposal.token).await?;
            let now = self.ledger.now();
            let request = match latest {
                Some(live) if live.is_live(now) => return Ok(live),
                ended => Request::open(proposal, adapter, ended.as_ref(), now),
            };
            match self.ledger.create(&request, self.max_pending).await? {
                Created::Stored => return Ok(request),
                Created::OverCap => return Err(Refusal::TooManyPending),
                Created::Taken => {}
            }
        }
        Err(contended().into())
    }

    async fn spend(&self, proposal: &Proposal) -> Result<RequestId, Halt> {
        for _ in 0..MAX_TRIES {
            let latest = self.ledger.latest(proposal.token).await?;
            let request = latest.ok_or(Halt::detail("approval-not-found", None))?;
            // The token covers the terms, so they differ only if the record was changed.
            if request.approvers != proposal.approvers {
                let flaw = format!("request {} names other approvers than the policy", request.id);
                return Err(failed(flaw).into());
            }
            let consumed =
                request.consumed(self.ledger.now()).ok_or_else(|| Halt::state(&request))?;
            if self.ledger.replace(consumed).await?.is_some() {
                return Ok(request.id);
            }
        }
        Err(contended().into())
    }
}
