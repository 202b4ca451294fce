//! Where requests and quota counters are kept.
//!
//! A store holds opaque [`Record`]s and knows none of the rules: the handle reads a record,
//! applies a pure function and writes the result back, on condition that nobody else has. That one
//! conditional write is what makes a signature count once and an approval run once.

mod contract;
mod memory;
#[cfg(feature = "sqlite")]
mod migrations;
#[cfg(feature = "sqlite")]
mod sqlite;

/// For implementing [`Store`].
pub use async_trait::async_trait;

pub use self::contract::{Charge, Created, Query, Record, Selection, Spent, Store, StoreError};
pub use self::memory::MemoryStore;
#[cfg(feature = "sqlite")]
pub use self::sqlite::SqliteStore;
