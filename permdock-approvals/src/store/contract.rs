//! The store trait.

use std::any::Any;
use std::time::Duration;

use async_trait::async_trait;

use super::chain::{Append, Head, Link, Sealing, Unsealed};
use super::outbox::{Delivery, Notice, Round};
use super::record::{Charge, Put, Query, REVOKED, Record, Selection};
use crate::error::BoxError;

/// One atomic change: all of its parts happen, or none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Write<'a> {
    /// A request to create or update.
    pub put: Option<Put<'a>>,
    /// Calls to count, each on a counter of its own. They are sorted by counter, so that writes
    /// which lock them in this order cannot deadlock.
    pub charges: &'a [Charge],
    /// Entries for the journal.
    pub evidence: Option<Append<'a>>,
    /// Events for the outbox.
    pub notice: Option<Notice<'a>>,
    /// How long its caller waits for it, so that the database need not wait longer for a lock.
    pub deadline: Option<Duration>,
}

/// What became of a [`Write`]. Of several obstacles, the first in this order is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// It is stored. With charges, this is the new count of the first one's counter.
    Done(Option<u64>),
    /// Another write came first.
    Conflict,
    /// The requester is at the cap of pending requests.
    OverCap,
    /// A charge would take its count past its cap.
    Exhausted,
}

/// The work that a store holds for the instances of an app.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backlog {
    /// Entries of evidence that are not yet in their chain.
    pub unsealed: u64,
    /// Events that a notifier has yet to take, counted once for each notifier.
    pub undelivered: u64,
    /// Events that a notifier failed on until its last retry.
    pub given_up: u64,
}

/// A store could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The database returned an error.
    #[error(transparent)]
    Backend(BoxError),
    /// A later release has migrated the database.
    #[error(
        "the database has PermDock schema {found}, and this release knows only up to {known}; upgrade PermDock"
    )]
    NewerSchema {
        /// The database's version.
        found: i64,
        /// This release's version.
        known: i64,
    },
    /// The database has not been migrated.
    #[error(
        "the database has PermDock schema {found}, and this release needs {known}; run its migrations first"
    )]
    OlderSchema {
        /// The database's version, or 0 if it has no PermDock tables.
        found: i64,
        /// This release's version.
        known: i64,
    },
}

/// Wakes those who wait on the request with this id, or with `None` on any.
pub type Wake<'a> = &'a (dyn Fn(Option<&str>) + Send + Sync);

/// Keeps requests, quota counters and evidence for every process that serves the app.
///
/// Each method is atomic across those processes, and a write is durable before it returns. A write
/// whose future is dropped should not take effect, because its caller was told that it failed.
#[async_trait]
pub trait Store: Any + Send + Sync {
    /// Asking, signing, rejecting, expiring, consuming and counting are all this.
    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError>;

    /// The record with this id.
    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError>;

    /// This token's record of the highest generation. Tokens are case-sensitive.
    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError>;

    /// The records that `query` selects.
    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError>;

    /// Of these pairs of a [`row`](Record::row) and a record's id, the rows that also have another
    /// record. It spares a page one [`list`](Self::list) for each request, and may name too many.
    async fn shared_rows(&self, records: &[(&str, &str)]) -> Result<Vec<String>, StoreError> {
        Ok(records.iter().map(|&(row, _)| row.to_owned()).collect())
    }

    /// A counter's count in the window that ends at `resets_at`, as [`Charge`] reads windows.
    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError>;

    /// The end of a tenant's chain, if it has one.
    async fn head(&self, tenant: Option<&str>) -> Result<Option<Head>, StoreError>;

    /// The heads of up to `limit` chains that come after `after`, in any fixed order of tenants.
    async fn heads(&self, after: Option<&Head>, limit: u32) -> Result<Vec<Head>, StoreError>;

    /// Up to `limit` links of a tenant's chain past the position `after`, in order.
    async fn links(
        &self,
        tenant: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Link>, StoreError>;

    /// The tenants that have entries in the journal.
    async fn unsealed_tenants(&self) -> Result<Vec<Option<String>>, StoreError>;

    /// The oldest `limit` of a tenant's entries in the journal, read at one moment. An entry comes
    /// after all that were committed before its write began.
    async fn unsealed(&self, tenant: Option<&str>, limit: u32)
    -> Result<Vec<Unsealed>, StoreError>;

    /// Moves entries from the journal to their chain. It changes nothing and returns `false` if
    /// the chain no longer has the length that the first link follows.
    async fn seal(&self, sealing: Sealing<'_>) -> Result<bool, StoreError>;

    /// Has each [`Notice`] before `until`, in Unix milliseconds, also go to this notifier. A later
    /// call replaces that time.
    async fn subscribe(&self, notifier: &str, until: i64) -> Result<(), StoreError>;

    /// Records what became of a notifier's deliveries, and takes more.
    async fn deliver(&self, round: Round<'_>) -> Result<Vec<Delivery>, StoreError>;

    /// Makes each delivery that was given up due again, with no failures. Returns how many.
    async fn redeliver(&self) -> Result<u64, StoreError>;

    /// Deletes the deliveries from a [`Notice`] at or before `by` that were given up, or whose
    /// notifier has no subscription past `now`. Both are in Unix milliseconds.
    async fn discard_deliveries(&self, by: i64, now: i64) -> Result<(), StoreError>;

    /// How much is in the journal and the outbox.
    async fn backlog(&self) -> Result<Backlog, StoreError>;

    /// A handle says how long it waits for each call, so that the database can give up too.
    fn set_deadline(&self, _deadline: Duration) {}

    /// Cancels every request that is pending, or approved and unused. Returns how many.
    ///
    /// A restored backup brings back approvals that were spent since. So call this after a restore,
    /// before any instance starts. The instances then record and tell of each cancellation.
    async fn cancel_open(&self) -> Result<usize, StoreError> {
        let (mut after, mut cancelled) = (None, 0);
        loop {
            let selection = Selection::Due(i64::MAX);
            let open = Query { selection, after: after.as_deref(), limit: 25, newest_first: false };
            let open = self.list(open).await?;
            let Some(last) = open.last() else { return Ok(cancelled) };
            after = Some(last.id.clone());
            for record in open {
                cancelled += usize::from(revoke(self, record).await?);
            }
        }
    }

    /// Calls `wake` when another process ends a request, until it is dropped. A store that cannot
    /// returns at once, and waiters look every two seconds.
    async fn listen(&self, _wake: Wake<'_>) {}
}

/// An open transaction on a store's database, in which an approval can be consumed.
///
/// sqlx's transactions on SQLite and Postgres implement it, and with the feature `any` so do those
/// of its `Any` driver. The feature `sea-orm` adds SeaORM's.
#[async_trait]
pub trait Transaction: Send {
    /// [`Store::write`], as part of this transaction. A write that is not done leaves no trace.
    async fn write(&mut self, write: Write<'_>) -> Result<Written, StoreError>;

    /// [`Store::get`], as this transaction sees it.
    async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError>;
}

/// Changes only a record's columns, since its document may be signed with a key that the caller
/// lacks. Says whether it was still open.
async fn revoke(store: &(impl Store + ?Sized), record: Record) -> Result<bool, StoreError> {
    let mut current = Some(record);
    while let Some(record) = current.filter(|it| it.due_at.is_some() && it.status != REVOKED) {
        let revision = record.revision.saturating_add(1);
        let record = &Record { status: REVOKED.to_owned(), due_at: Some(0), revision, ..record };
        let write = Write { put: Some(Put { record, cap: None }), ..Write::default() };
        if store.write(write).await? != Written::Conflict {
            return Ok(true);
        }
        // Only a higher revision is a lost race. Any other is damage, and no handle can use it.
        current = store.get(&record.id).await?.filter(|newer| newer.revision >= revision);
    }
    Ok(false)
}
