//! Spending an approval in the caller's own transaction.

use std::marker::PhantomData;

use permdock_core::{Args, Check, Permission, Policy, Subject, Token};

use super::arrival::Presented;
use super::clearance::Clearance;
use super::due::Due;
use super::enforce::direct;
use crate::handle::{PermDock, Refusal};
use crate::store::Transaction;

/// A call that may run once its approval and its quota are consumed.
#[must_use = "the call may not run until this is consumed"]
pub struct Claim<'a, P: Permission> {
    due: Option<Box<Due>>,
    /// Keeps the row and the input as they were decided on.
    call: PhantomData<&'a P>,
}

impl<V: Policy> PermDock<V> {
    /// Like [`resume`](Self::resume), or without a token like [`enforce`](Self::enforce), but
    /// spends nothing yet. Call it before you begin the transaction that will consume the claim.
    pub async fn claim<'a, P: Permission<Policy = V>>(
        &'a self,
        subject: &'a Subject<V>,
        _permission: P,
        args: Args<'a, P>,
        token: Option<Token>,
    ) -> Result<Claim<'a, P>, Refusal> {
        let arrival = direct(token.map_or(Presented::Nothing, Presented::Token));
        let mut due = self.check_given::<P>(subject, args, arrival, std::future::pending()).await?;
        if let Some(due) = &mut due {
            due.record_elevated().await?;
        }
        Ok(Claim { due, call: PhantomData })
    }

    /// Like [`claim`](Self::claim), for the checks of [`enforce_all`](Self::enforce_all).
    pub async fn claim_all<'a>(
        &self,
        subject: &Subject<V>,
        checks: &[Check<'a, V>],
        token: Option<Token>,
    ) -> Result<ClaimAll<'a>, Refusal> {
        let arrival = direct(token.map_or(Presented::Nothing, Presented::Token));
        let mut due = self.check_jointly(subject, checks, arrival, std::future::pending()).await?;
        due.record_elevated().await?;
        Ok(ClaimAll { due, rows: PhantomData })
    }
}

/// A call for several rows that may run once its approval and its quotas are consumed.
#[must_use = "the call may not run until this is consumed"]
pub struct ClaimAll<'a> {
    due: Box<Due>,
    rows: PhantomData<&'a ()>,
}

impl ClaimAll<'_> {
    /// Like [`Claim::consume`]. It gives a clearance for each check.
    pub async fn consume(
        self,
        transaction: &mut impl Transaction,
    ) -> Result<Vec<Clearance>, Refusal> {
        self.due.spend(Some(transaction)).await
    }
}

impl std::fmt::Debug for ClaimAll<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ClaimAll").finish_non_exhaustive()
    }
}

impl<P: Permission> Claim<'_, P> {
    /// Spends the approval and the quota in `transaction`, which must be on the store's database.
    /// They commit or roll back with your own writes.
    ///
    /// Notifiers hear of it only if it commits. Commit soon: other calls on the same quota wait for
    /// the transaction, and on SQLite all writers do.
    /// After [`Refusal::Unavailable`], roll back: the transaction may be in any state.
    pub async fn consume(self, transaction: &mut impl Transaction) -> Result<Clearance, Refusal> {
        match self.due {
            Some(due) => Ok(due.spend(Some(transaction)).await?.pop().unwrap_or_default()),
            None => Ok(Clearance::default()),
        }
    }
}

impl<P: Permission> std::fmt::Debug for Claim<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Claim").field(&P::KEY).finish()
    }
}
