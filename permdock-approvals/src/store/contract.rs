//! The store trait.

use std::thread::ThreadId;

use async_trait::async_trait;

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
    /// Identifies the row that the call is about, if there is one.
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

/// What [`Store::create`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Created {
    /// The record is stored.
    Stored,
    /// Another record has this token and generation.
    Taken,
    /// The requester is at the cap of pending requests.
    OverCap,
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

/// What [`Store::spend`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spent {
    /// The call is counted, which makes this many in the window.
    Counted(u64),
    /// The count is at its cap. Nothing changed.
    Exhausted,
    /// The record's revision did not fit. Nothing changed.
    Conflict,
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
}

/// Keeps requests and quota counters for every process that serves the app.
///
/// Each method is atomic across those processes, and a write is durable before it returns. A write
/// whose future is dropped should not take effect, because its caller was told that it failed.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Stores a new record, unless its token and generation are taken, or its requester already
    /// has `cap` records with the status `pending` that expire after `now` (Unix milliseconds).
    async fn create(&self, record: &Record, cap: u32, now: i64) -> Result<Created, StoreError>;

    /// The record with this id.
    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError>;

    /// This token's record of the highest generation. Tokens are case-sensitive.
    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError>;

    /// Replaces the record with this id, only if the stored revision is one less than the new one.
    /// Only `revision`, `status`, `expires_at`, `due_at` and `document` ever change.
    /// Returns whether it did. Signing, rejecting, expiring and consuming are all this.
    async fn update(&self, record: &Record) -> Result<bool, StoreError>;

    /// The records that `query` selects.
    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError>;

    /// A counter's count in the window that ends at `resets_at`, as [`Charge`] reads windows.
    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError>;

    /// Counts one call, and [updates](Self::update) the approval that it consumes: both or neither.
    async fn spend(&self, charge: &Charge, consumed: Option<&Record>) -> Result<Spent, StoreError>;

    /// The thread that built a store which only its own clones can see.
    #[doc(hidden)]
    fn private_to(&self) -> Option<ThreadId> {
        None
    }
}
