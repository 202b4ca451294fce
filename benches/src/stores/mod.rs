//! Approvals in each store, through the handle.

mod by_hand;
pub mod growth;
pub mod memory;
pub mod rate;
pub mod steps;
