//! Spending an approval in the caller's own transaction.

use permdock_core::__private::{Call, Facts};
use permdock_core::{Args, Permission, Policy, Subject, Token};

use super::clearance::Clearance;
use super::enforce::{Due, Stop};
use super::permdock::PermDock;
use super::settle::Presented;
use crate::refusal::Refusal;
use crate::store::Transaction;

/// A call that may run once its approval and its quota are consumed.
#[must_use = "the call may not run until this is consumed"]
pub struct Claim<'a, P: Permission> {
    permdock: &'a PermDock<P::Policy>,
    call: Call<'a, P>,
    due: Due,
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
        let (call, mut presented) = (
            self.call::<P>(subject).with(args),
            token.map_or(Presented::Nothing, Presented::Token),
        );
        let due = self
            .prepare(call, Facts::default(), &mut presented)
            .await
            .map_err(|Stop::Refused(refusal)| refusal)?;
        Ok(Claim { permdock: self, call, due })
    }
}

impl<P: Permission> Claim<'_, P> {
    /// Spends the approval and the quota in `transaction`, which must be on the store's database.
    /// They commit or roll back with your own writes.
    ///
    /// Do this first, and commit soon: the tenant's other approvals wait for the transaction.
    /// Events are sent now, so only the evidence shows whether it committed.
    /// After [`Refusal::Unavailable`], roll back: the transaction may be in any state.
    pub async fn consume(self, transaction: &mut impl Transaction) -> Result<Clearance, Refusal> {
        self.permdock.finish(self.call, self.due, Some(transaction)).await
    }
}

impl<P: Permission> std::fmt::Debug for Claim<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Claim").field(&P::KEY).finish()
    }
}
