//! Where requests, quota counters and evidence are kept.
//!
//! A store holds opaque [`Record`]s and knows none of the rules: the handle reads a record,
//! applies a pure function and writes the result back, on condition that nobody else has. That one
//! conditional write is what makes a signature count once and an approval run once.
//!
//! It uses none of this crate's other folders.

#[cfg(feature = "any")]
mod any;
pub(crate) mod chain;
mod contract;
mod memory;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod migrations;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod statements;
#[cfg(feature = "suite")]
pub mod suite;

/// For implementing [`Store`].
pub use async_trait::async_trait;

pub use self::contract::{
    Cap, Charge, Put, Query, Record, Selection, Store, StoreError, Transaction, Wake, Write,
    Written,
};
pub use self::memory::MemoryStore;
#[cfg(feature = "postgres")]
pub use self::postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use self::sqlite::SqliteStore;
