//! Checks that a [`Store`] keeps its contract, for people who write their own.
//!
//! ```
//! use permdock_approvals::MemoryStore;
//! use permdock_approvals::store::suite;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), suite::Violation> {
//! let store = MemoryStore::new();
//! suite::check(store.clone(), store).await?;
//! # Ok(())
//! # }
//! ```
//!
//! A pass is no proof: a race can go unseen, and the suite cannot cut the power or drop a write
//! halfway.

mod deliveries;
mod races;
mod reads;
mod sealing;
mod support;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use self::support::Stores;
use super::{Store, StoreError};

/// How long one rule may take, so that a deadlock fails rather than hangs.
const PATIENCE: Duration = Duration::from_secs(60);

/// A part of the contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// The suite was given a database with nothing in it.
    StartsEmpty,
    /// `get` and `latest` match keys exactly, and return records unchanged.
    Lookups,
    /// `list` selects, orders and pages as its [`Query`](super::Query) says.
    Lists,
    /// A token and generation are taken once, and an update needs the revision before it.
    ConditionalWrites,
    /// The cap counts a requester's unexpired pending records, and no others.
    PendingCap,
    /// Counters keep their caps and windows.
    Counters,
    /// Each tenant's entries are kept unchanged and in order.
    Journal,
    /// Sealing moves entries to the chain only after its present head, and chains are read in pages.
    Chains,
    /// A notifier gets one request's events in order, through leases, failures and giving up.
    Deliveries,
    /// Subscribers get the events of other writers, and only old events that are stranded are discarded.
    Subscriptions,
    /// A write that is not done leaves no trace, and names its first obstacle.
    Atomicity,
    /// Of simultaneous creations of one token and generation, one is done.
    RacingCreations,
    /// Of simultaneous updates of one revision, one is done.
    RacingUpdates,
    /// Simultaneous creations do not pass the pending cap.
    RacingCap,
    /// Simultaneous charges are each counted, and do not pass the cap.
    RacingCharges,
    /// Simultaneous writers and sealers make one unbroken chain, which lacks and repeats nothing.
    RacingAppends,
    /// Simultaneous rounds never take the same delivery.
    RacingDeliveries,
    /// `cancel_open` revokes the open records, and no others.
    Cancelling,
    /// `listen` returns, or else wakes when the other instance ends a request.
    Listening,
}

/// The first rule that a store broke.
#[derive(Debug, thiserror::Error)]
#[error("the store broke the rule {rule:?}: {problem}")]
#[non_exhaustive]
pub struct Violation {
    /// Which one.
    pub rule: Rule,
    /// How.
    pub problem: Problem,
}

/// How a store broke a [`Rule`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It gave a wrong answer.
    #[error("{what} should be {expected}, and was {found}")]
    Wrong {
        /// What was looked at.
        what: &'static str,
        /// What the contract asks for.
        expected: String,
        /// What the store gave.
        found: String,
    },
    /// It returned an error.
    #[error(transparent)]
    Failed(#[from] StoreError),
    /// It panicked, with this message.
    #[error("{0}")]
    Panicked(String),
    /// It took over a minute.
    #[error("it did not finish within {PATIENCE:?}")]
    Stalled,
}

/// Checks every [`Rule`] in order, and stops at the first that is broken.
///
/// `one` and `other` stand for two instances of an app. Open them separately on the same empty
/// database, which the suite fills: clones would hide a lock that only one process can see. Run it
/// on a Tokio runtime with timers, and with several threads to find the most races.
pub async fn check(one: impl Store, other: impl Store) -> Result<(), Violation> {
    let stores = Stores { one: Arc::new(one), other: Arc::new(other) };
    keeps(Rule::StartsEmpty, reads::starts_empty(stores.clone())).await?;
    // Early, because it selects across all tenants.
    keeps(Rule::Lists, reads::lists(stores.clone())).await?;
    keeps(Rule::Lookups, reads::lookups(stores.clone())).await?;
    keeps(Rule::ConditionalWrites, writes::conditional(stores.clone())).await?;
    keeps(Rule::PendingCap, writes::pending_cap(stores.clone())).await?;
    keeps(Rule::Counters, writes::counters(stores.clone())).await?;
    keeps(Rule::Journal, sealing::journal(stores.clone())).await?;
    keeps(Rule::Chains, sealing::chains(stores.clone())).await?;
    keeps(Rule::Deliveries, deliveries::order(stores.clone())).await?;
    keeps(Rule::Subscriptions, deliveries::subscriptions(stores.clone())).await?;
    keeps(Rule::Atomicity, writes::atomicity(stores.clone())).await?;
    keeps(Rule::RacingCreations, races::creations(stores.clone())).await?;
    keeps(Rule::RacingUpdates, races::updates(stores.clone())).await?;
    keeps(Rule::RacingCap, races::cap(stores.clone())).await?;
    keeps(Rule::RacingCharges, races::charges(stores.clone())).await?;
    keeps(Rule::RacingAppends, sealing::racing(stores.clone())).await?;
    keeps(Rule::RacingDeliveries, deliveries::racing(stores.clone())).await?;
    keeps(Rule::Cancelling, writes::cancelling(stores.clone())).await?;
    keeps(Rule::Listening, races::listening(stores)).await
}

/// On a task of its own, so that a store's panic is put down to the rule.
async fn keeps(
    rule: Rule,
    checking: impl Future<Output = support::Checked> + Send + 'static,
) -> Result<(), Violation> {
    let problem = match tokio::spawn(tokio::time::timeout(PATIENCE, checking)).await {
        Ok(Ok(Ok(()))) => return Ok(()),
        Ok(Ok(Err(problem))) => problem,
        Ok(Err(_)) => Problem::Stalled,
        Err(panic) => Problem::Panicked(panic.to_string()),
    };
    Err(Violation { rule, problem })
}
