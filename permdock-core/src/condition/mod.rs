//! What a rule's `.when(…)` may read, and its translation into a formula for SQL filters.
//! It uses no other folder.

pub(crate) mod given;
#[cfg(feature = "sea-query")]
pub(crate) mod sql;
