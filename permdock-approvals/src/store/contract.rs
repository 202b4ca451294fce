//! The store trait.

use std::any::Any;

use async_trait::async_trait;

use super::chain::{Append, Head, Link};
use crate::error::BoxError;

/// One request: a JSON document, and the fields that a store looks it up by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// Unique.
    pub id: String,
    /// Names the call. Unique together with `generation`.
    pub token: String,
    /// 0 for a token's first request, and one more for each that follows it.
    pub generation: i64,
    /// 0 when created, and one more with each update.
    pub revision: i64,
    /// The tenant whose members may answer.
    pub tenant: Option<String>,
    /// Identifies the principal who asked.
    pub requester: String,
    /// Identifies the row that the call is about, or without one the calls that look the same.
    pub row: Option<String>,
    /// `pending`, `approved`, `consumed`, `rejected`, `expired` or `cancelled`.
    pub status: String,
    /// In Unix milliseconds.
    pub expires_at: i64,
    /// When it next expires or escalates, in Unix milliseconds. `None` once it has ended.
    pub due_at: Option<i64>,
    /// Kept byte for byte.
    pub document: String,
}

/// One atomic change: all of its parts happen, or none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Write<'a> {
    /// A request to create or update.
    pub put: Option<Put<'a>>,
    /// A call to count.
    pub charge: Option<&'a Charge>,
    /// Entries to add to a tenant's chain, whose head the store locks until it commits.
    pub evidence: Option<Append<'a>>,
}

/// The request of a [`Write`].
#[derive(Clone, Copy, Debug)]
pub struct Put<'a> {
    /// With a cap it is new, and conflicts if its token and generation are taken. Without one it
    /// replaces the record of its id, and conflicts unless the stored revision is one less. Only
    /// `revision`, `status`, `expires_at`, `due_at` and `document` ever change.
    pub record: &'a Record,
    /// For a new record.
    pub cap: Option<Cap>,
}

/// A new record is refused if its requester already has this many pending ones.
#[derive(Clone, Copy, Debug)]
pub struct Cap {
    /// Records with the status `pending` that expire after `now`.
    pub pending: u32,
    /// In Unix milliseconds.
    pub now: i64,
}

/// What became of a [`Write`]. Of several obstacles, the first in this order is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// It is stored. With a charge, this is the window's count with that call.
    Done(Option<u64>),
    /// Another write came first.
    Conflict,
    /// The requester is at the cap of pending requests.
    OverCap,
    /// The count is at its cap.
    Exhausted,
}

/// A page of records, in the order that they were created.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// Which records.
    pub selection: Selection<'a>,
    /// Only those that come after the record with this id, and none if there is no such record.
    pub after: Option<&'a str>,
    /// At most this many.
    pub limit: u32,
    /// Reverses the order.
    pub newest_first: bool,
}

/// Which records a [`Query`] is for.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    /// Those with the status `pending` that expire after `now`.
    Pending {
        /// Their tenant. `None` selects those that have none.
        tenant: Option<&'a str>,
        /// In Unix milliseconds.
        now: i64,
    },
    /// Those of this requester, in any state.
    Requester(&'a str),
    /// Those of this tenant, or of none, in any state.
    Tenant(Option<&'a str>),
    /// Those about this row, in any state.
    Row(&'a str),
    /// Those whose `due_at` is at most this.
    Due(i64),
}

/// One call to count against a quota.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    /// Names the counter.
    pub counter: String,
    /// When the window ends, in Unix seconds. A counter from an earlier window starts again at 0.
    /// One from a later window stays in it, since this caller's clock is behind.
    pub resets_at: i64,
    /// The most that the count may reach, unless the quota is soft.
    pub cap: Option<u32>,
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

    /// A counter's count in the window that ends at `resets_at`, as [`Charge`] reads windows.
    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError>;

    /// The heads of up to `limit` chains that come after `after`, in any fixed order of tenants.
    async fn heads(&self, after: Option<&Head>, limit: u32) -> Result<Vec<Head>, StoreError>;

    /// Up to `limit` links of a tenant's chain past the position `after`, in order.
    async fn links(
        &self,
        tenant: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Link>, StoreError>;

    /// Calls `wake` when another process ends a request, until it is dropped. A store that cannot
    /// returns at once, and waiters look every two seconds.
    async fn listen(&self, _wake: Wake<'_>) {}
}

/// An open transaction on a store's database, in which an approval can be consumed.
///
/// sqlx's transactions on SQLite and Postgres implement it, and with the feature `any` so do those
/// of its `Any` driver.
#[async_trait]
pub trait Transaction: Send {
    /// [`Store::write`], as part of this transaction. A write that is not done leaves no trace.
    async fn write(&mut self, write: Write<'_>) -> Result<Written, StoreError>;

    /// [`Store::get`], as this transaction sees it.
    async fn get(&mut self, id: &str) -> Result<Option<Record>, StoreError>;
}
