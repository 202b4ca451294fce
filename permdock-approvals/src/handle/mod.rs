//! The handle, which enforces decisions against a store.

mod announce;
mod answer;
mod builder;
mod clearance;
mod enforce;
mod inform;
mod ledger;
mod listing;
mod permdock;
mod settle;

pub use self::builder::Builder;
pub use self::clearance::Clearance;
pub(crate) use self::enforce::{Stop, Transport};
pub use self::listing::{Page, Paging};
pub use self::permdock::PermDock;
pub(crate) use self::settle::Presented;
