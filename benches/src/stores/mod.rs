//! Approvals in each store, through the handle.

pub mod growth;
pub mod memory;
pub mod rate;
pub mod steps;
