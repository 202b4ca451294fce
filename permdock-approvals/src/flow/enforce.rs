//! Enforces a call whose subject, row and input the caller already holds.

use std::future::pending;
use std::pin::pin;

use permdock_core::engine::Answers;
use permdock_core::{Args, Check, Permission, Policy, Subject, Token};

use super::arrival::{Arrival, Envelope, Presented};
use super::clearance::Clearance;
use super::decide::Decided;
use super::due::Due;
use super::finish::Commitment;
use crate::handle::{PermDock, Refusal};

/// A call in process.
#[inline]
pub(super) fn direct(presented: Presented) -> Arrival {
    Arrival::presenting("direct", presented)
}

impl<V: Policy> PermDock<V> {
    /// Decides a call, spends its quota, and asks for approval if it needs one. Run it only on `Ok`.
    ///
    /// Asking again returns the same request, and never spends it: that takes [`resume`](Self::resume).
    pub async fn enforce<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
    ) -> Result<Clearance, Refusal> {
        self.attempt::<P>(subject, args, direct(Presented::Nothing)).await
    }

    /// Decides the call again, compares it with `token`, and spends its approval, at most once.
    ///
    /// A refusal leaves the approval unspent. If the call needs no approval, the token is ignored.
    pub async fn resume<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
        token: Token,
    ) -> Result<Clearance, Refusal> {
        self.attempt::<P>(subject, args, direct(Presented::Token(token))).await
    }

    /// Like [`enforce`](Self::enforce), for several checks that stand or fall together, such as
    /// the two sides of a transfer. It gives a clearance for each, in their order.
    ///
    /// If any needs approval, they make one request, which shows every row. Quotas count each row.
    pub async fn enforce_all(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
    ) -> Result<Vec<Clearance>, Refusal> {
        self.check_jointly(subject, checks, direct(Presented::Nothing), pending())
            .await?
            .spend(None)
            .await
    }

    /// Like [`resume`](Self::resume), for the checks that [`enforce_all`](Self::enforce_all) asked
    /// for, in the same order. It spends all or nothing.
    pub async fn resume_all(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'_, V>],
        token: Token,
    ) -> Result<Vec<Clearance>, Refusal> {
        self.check_jointly(subject, checks, direct(Presented::Token(token)), pending())
            .await?
            .spend(None)
            .await
    }

    /// Enforces a call whose `arrival` holds its envelope.
    #[doc(hidden)]
    pub async fn attempt<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        args: Args<'a, P>,
        mut arrival: Arrival,
    ) -> Result<Clearance, Refusal> {
        arrival.envelope.get_or_insert_default();
        self.enforce_given::<P>(subject, args, arrival, pending(), None).await
    }

    /// `envelope` is awaited only if the call needs approval, and `arrival` has none.
    pub(crate) async fn enforce_given<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        args: Args<'a, P>,
        arrival: Arrival,
        envelope: impl Future<Output = Result<Envelope, Refusal>>,
        commitment: Option<&Commitment>,
    ) -> Result<Clearance, Refusal> {
        let Some(due) = self.check_given::<P>(subject, args, arrival, envelope).await? else {
            return Ok(Clearance::default());
        };
        commitment.into_iter().for_each(|commitment| due.commit_to(commitment));
        Ok(due.spend(None).await?.pop().unwrap_or_default())
    }

    /// All of that but spending. `None` is a grant with nothing to spend or tell.
    pub(super) async fn check_given<'a, P: Permission<Policy = V>>(
        &self,
        subject: &'a Subject<V>,
        args: Args<'a, P>,
        mut arrival: Arrival,
        envelope: impl Future<Output = Result<Envelope, Refusal>>,
    ) -> Result<Option<Box<Due>>, Refusal> {
        let mut envelope = pin!(envelope);
        loop {
            let (call, mut answers) = (self.call::<P>(subject).with(args), Answers::default());
            if arrival.imposed.is_none() && self.clears_at_once(call, &mut answers) {
                return Ok(None);
            }
            let deciding = self.decide(call, answers.into(), &mut arrival, envelope.as_mut());
            // After a wait the row is still the caller's, but the time and the facts are read again.
            if let Decided::Due(due) = Box::pin(deciding).await? {
                return Ok(Some(due));
            }
        }
    }
}
