//! The handle, which enforces decisions against a store.

mod answer;
mod builder;
mod enforce;
mod ledger;
mod listing;
mod permdock;

pub use self::builder::Builder;
pub use self::enforce::Clearance;
pub(crate) use self::enforce::{Attempt, Presented};
pub use self::listing::{Page, Paging};
pub use self::permdock::PermDock;
