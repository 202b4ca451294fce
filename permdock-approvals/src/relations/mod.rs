//! Relations that the app keeps outside the row: sharing, groups, folders, managers.
//!
//! The vocabulary declares how relations follow from each other. The app's [`RelationSource`]
//! answers only who is directly related to what, and the handle does the walking.
//!
//! It uses none of this crate's other folders.

mod approvers;
mod gaps;
mod memory;
mod search;
mod source;
mod verdicts;

/// For implementing [`RelationSource`].
pub use async_trait::async_trait;

pub use self::memory::MemoryRelations;
pub(crate) use self::search::Relations;
pub use self::source::{Holder, Lookup, RelationSource};
