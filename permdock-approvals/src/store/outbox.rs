//! Events on their way to notifiers. All times are in Unix milliseconds.

/// The events of one write. The store keeps a [`Delivery`] of each for each notifier, due at 0.
#[derive(Clone, Copy, Debug)]
pub struct Notice<'a> {
    /// The id of the request that changed.
    pub request: &'a str,
    /// One for each event, in order.
    pub entries: &'a [String],
    /// The request after the change.
    pub document: &'a str,
    /// The writer's own notifiers. They get the events, and so do all that are
    /// [subscribed](super::Store::subscribe) past `now`.
    pub notifiers: &'a [String],
    /// When the write is made.
    pub now: i64,
}

/// One event for one notifier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    /// The store's number for it, which is never used again.
    pub sequence: i64,
    /// One of the notice's entries.
    pub entry: String,
    /// The notice's document.
    pub document: String,
    /// How many attempts have failed.
    pub failures: u32,
}

/// What became of a [`Delivery`] that was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The notifier took it, so it is deleted.
    Delivered,
    /// The notifier is still at work, so it is not due before this time.
    Held(i64),
    /// It has one more failure, and is due again at this time.
    Failed(i64),
    /// It has one more failure. It is kept, is never due, and holds back no other.
    GivenUp,
}

/// One atomic visit to a notifier's outbox.
///
/// The store first records the `fates`. It then returns deliveries that are due by `now`, those
/// that have been due longest first, but none while the notifier has an earlier one of its request.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// Whose deliveries.
    pub notifier: &'a str,
    /// By [`sequence`](Delivery::sequence). One that no longer exists is passed over.
    pub fates: &'a [(i64, Fate)],
    /// How many to take at most.
    pub limit: u32,
    /// The time.
    pub now: i64,
    /// When those that are taken become due again, in case their taker dies.
    pub until: i64,
}
