//! The handle, which enforces decisions against a store.

mod answer;
mod ask;
mod auditors;
mod builder;
mod inform;
mod ledger;
mod listing;
mod people;
mod permdock;
mod plan;
mod previews;
mod receipt;
mod refusal;
mod retry;
mod rule_source;
mod similar;
mod upkeep;
mod waiters;
mod withdraw;

pub use self::builder::Builder;
pub(crate) use self::ledger::{Change, Via, contended, failed};
pub use self::listing::{Page, Paging};
pub(crate) use self::people::Purpose;
pub use self::permdock::PermDock;
pub(crate) use self::permdock::{BodyLimits, Shared};
pub use self::plan::Step;
pub use self::refusal::{Denied, Refusal, RequestError};
pub use self::rule_source::ApprovalRuleSource;
