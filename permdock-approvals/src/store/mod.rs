//! Where requests, quota counters and evidence are kept.
//!
//! A store holds opaque [`Record`]s and knows none of the rules: the handle reads a record,
//! applies a pure function and writes the result back, on condition that nobody else has. That one
//! conditional write is what makes a signature count once and an approval run once.
//!
//! A write also leaves its evidence in a journal and its events in an outbox. All that needs an
//! order, such as a hash chain, is made from those afterwards, so unrelated writes share no row.
//!
//! It uses none of this crate's other folders.

pub(crate) mod chain;
mod contract;
mod memory;
mod outbox;
mod record;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod sql;
#[cfg(feature = "suite")]
pub mod suite;

/// For implementing [`Store`].
pub use async_trait::async_trait;

pub use self::chain::{Append, Sealing, Unsealed};
pub use self::contract::{Backlog, Store, StoreError, Transaction, Wake, Write, Written};
pub use self::memory::MemoryStore;
pub use self::outbox::{Delivery, Fate, Notice, Round};
pub(crate) use self::record::REVOKED;
pub use self::record::{Cap, Charge, Put, Query, Record, Selection};
#[cfg(feature = "postgres")]
pub use self::sql::PostgresStore;
#[cfg(feature = "sqlite")]
pub use self::sql::SqliteStore;
