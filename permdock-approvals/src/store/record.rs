//! Requests and quota counters, as a store keeps and finds them.

pub(crate) const REVOKED: &str = "revoked";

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
    /// `pending`, `approved`, `consumed`, `rejected`, `expired` or `cancelled`. It is `revoked`
    /// from [`cancel_open`](super::Store::cancel_open) until a handle has recorded that.
    pub status: String,
    /// In Unix milliseconds.
    pub expires_at: i64,
    /// When it next expires or escalates, in Unix milliseconds. `None` once it has ended.
    pub due_at: Option<i64>,
    /// When it ended, in Unix milliseconds. `None` while it is open, and once it is erased.
    pub ended_at: Option<i64>,
    /// Kept byte for byte.
    pub document: String,
}

/// The request of a [`Write`](super::Write).
#[derive(Clone, Copy, Debug)]
pub struct Put<'a> {
    /// With a cap it is new, and conflicts if its token and generation are taken. Without one it
    /// replaces the record of its id, and conflicts unless the stored revision is one less. Only
    /// `revision`, `row`, `status`, `expires_at`, `due_at`, `ended_at` and `document` ever change.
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
    /// Those whose `ended_at` is at most this.
    Ended(i64),
}

/// Calls to count against a quota.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    /// Names the counter.
    pub counter: String,
    /// How many. A call for several rows counts each of them.
    pub calls: u32,
    /// When the window ends, in Unix seconds. A counter from an earlier window starts again at 0.
    /// One from a later window stays in it, since this caller's clock is behind.
    pub resets_at: i64,
    /// The most that the count may reach, unless the quota is soft.
    pub cap: Option<u32>,
}
