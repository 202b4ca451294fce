//! Spends a call and runs its handler, or lets the handler spend in its own transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use permdock_core::engine::Loaded;
use permdock_core::{Permission, Subject};
use tokio::sync::Mutex;

use super::clearance::Clearance;
use super::due::Due;
use super::finish::Commitment;
use crate::handle::{Refusal, Via};
use crate::store::Transaction;

/// What a granted check decided on. Only the flow can make one.
pub struct Authorized<P: Permission> {
    /// Who was granted the call.
    pub subject: Subject<P::Policy>,
    /// The row, or `()`.
    pub row: Loaded<P>,
    /// The declared input, or `()`.
    pub input: P::Input,
    /// The terms of the grant, once it is spent. Until then it only names the request.
    pub clearance: Clearance,
    /// What is still to be spent, with this check's position in it.
    pub(super) unspent: Option<Box<(Arc<Deferred>, usize)>>,
}

impl<P: Permission> Authorized<P> {
    #[inline(always)]
    pub(super) fn plain(subject: Subject<P::Policy>, row: Loaded<P>, input: P::Input) -> Self {
        Self { subject, row, input, clearance: Clearance::default(), unspent: None }
    }

    /// Spends in the handler's own transaction.
    pub async fn consume(mut self, transaction: &mut dyn Transaction) -> Result<Self, Refusal> {
        if let Some(unspent) = self.unspent.take() {
            self.clearance = unspent.0.spend(Some(transaction), unspent.1).await?;
        }
        Ok(self)
    }
}

/// What a handler that takes an `Unspent` is trusted to spend.
pub(crate) struct Deferred {
    due: Arc<Due>,
    spent: Mutex<Option<Vec<Clearance>>>,
    was_refused: AtomicBool,
}

impl Deferred {
    /// Spends at most once, whoever comes first, and gives the clearance of one check.
    async fn spend(&self, via: Via<'_>, position: usize) -> Result<Clearance, Refusal> {
        let mut spent = self.spent.lock().await;
        if spent.is_none() {
            *spent = Some(
                self.due.spend(via).await.inspect_err(|_| self.was_refused.store(true, Relaxed))?,
            );
        }
        Ok(spent.iter().flatten().nth(position).cloned().unwrap_or_default())
    }
}

/// Makes the grant of each of a call's checks, in their order.
pub struct Grants {
    terms: Terms,
    position: usize,
}

enum Terms {
    Spent(std::vec::IntoIter<Clearance>),
    Unspent(Arc<Deferred>),
}

impl Grants {
    pub(crate) fn next<P: Permission>(
        &mut self,
        subject: Subject<P::Policy>,
        row: Loaded<P>,
        input: P::Input,
    ) -> Authorized<P> {
        let mut authorized = Authorized::plain(subject, row, input);
        match &mut self.terms {
            Terms::Spent(clearances) => {
                authorized.clearance = clearances.next().unwrap_or_default()
            }
            Terms::Unspent(deferred) => {
                authorized.clearance.request = deferred.due.request();
                authorized.unspent = Some(Box::new((Arc::clone(deferred), self.position)));
            }
        }
        self.position += 1;
        authorized
    }
}

impl Due {
    /// Spends, and then runs the handler. One that `consumes` spends for itself, and if it has
    /// `succeeded` without doing so, the call is spent then. That function is also told whether the
    /// handler was refused when it tried.
    pub(crate) async fn run<Work: Future>(
        mut self: Box<Self>,
        commitment: &Commitment,
        consumes: bool,
        handler: impl FnOnce(Grants) -> Work,
        succeeded: impl FnOnce(&Work::Output, bool) -> bool,
    ) -> Result<Work::Output, Refusal> {
        // Made first, or hanging up would let a handler that never consumes run for free.
        self.commit_to(commitment);
        let (terms, deferred) = if consumes {
            self.record_elevated().await?;
            let (spent, was_refused) = Default::default();
            let deferred = Arc::new(Deferred { due: self.into(), spent, was_refused });
            (Terms::Unspent(Arc::clone(&deferred)), Some(deferred))
        } else {
            (Terms::Spent(self.spend(None).await?.into_iter()), None)
        };
        let output = handler(Grants { terms, position: 0 }).await;
        if let Some(deferred) =
            deferred.filter(|it| succeeded(&output, it.was_refused.load(Relaxed)))
        {
            deferred.settle().await?;
        }
        Ok(output)
    }
}

impl Deferred {
    /// Makes sure that the call of a handler that has succeeded is spent.
    async fn settle(&self) -> Result<(), Refusal> {
        if self.spent.lock().await.is_some() {
            Arc::clone(&self.due).ensure_spent().await;
            return Ok(());
        }
        if self.due.writes() {
            tracing::error!(
                permission = self.due.permission(),
                "a handler took an `Unspent` and succeeded without calling `consume`, so PermDock spends its call afterwards; consume it in the handler's transaction, or take a `Permit`"
            );
        }
        self.spend(None, 0).await.map(drop)
    }
}
