//! The handle, which enforces decisions against a store.

mod announce;
mod answer;
mod ask;
#[allow(missing_docs)]
mod attempt;
mod auditors;
mod builder;
mod claim;
mod clearance;
mod enforce;
mod inform;
mod ledger;
mod listing;
mod people;
mod permdock;
mod plan;
mod receipt;
mod settle;
mod upkeep;
mod waiters;
mod withdraw;

pub use self::attempt::{Attempt, Imposed};
pub use self::builder::Builder;
pub use self::claim::Claim;
pub use self::clearance::Clearance;
pub(crate) use self::enforce::{Due, Stop, Transport};
pub use self::listing::{Page, Paging};
pub(crate) use self::people::Purpose;
pub(crate) use self::permdock::BodyLimits;
pub use self::permdock::PermDock;
pub use self::plan::Step;
pub use self::settle::Presented;
