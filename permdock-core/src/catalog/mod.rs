//! A policy as JSON, for people to review and for the `permdock` command to compare.
//!
//! It holds names and values only, in sorted order, so it changes when the policy does and not
//! when lines move.

// This folder may use `table` and the folders below it.

mod file;
#[doc(hidden)]
pub mod model;
mod rules;
mod set;
mod source;
mod vocabulary;

pub use file::InvalidCatalog;
pub use model::Catalog;
