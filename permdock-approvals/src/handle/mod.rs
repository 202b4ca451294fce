//! The handle: its settings, and all that it does to stored requests, such as asking, answering,
//! listing and the upkeep. It may use every folder but `flow` and `http`.

mod answer;
mod ask;
mod auditors;
mod builder;
mod changes;
mod inform;
mod leavers;
mod ledger;
mod listing;
mod people;
mod permdock;
mod plan;
mod previews;
mod proof;
mod receipt;
mod refusal;
mod retry;
mod rule_source;
mod similar;
mod upkeep;
mod waiters;
mod withdraw;

pub(crate) use self::answer::LONGEST_WAIT;
pub(crate) use self::ask::MAX_SHOWN;
pub use self::builder::Builder;
pub(crate) use self::ledger::{Change, Via, contended, failed};
pub use self::listing::{Page, Paging};
pub(crate) use self::people::Purpose;
pub use self::permdock::PermDock;
pub(crate) use self::permdock::Shared;
pub use self::plan::Step;
pub use self::refusal::{Denied, InvalidRows, Refusal, RequestError};
pub use self::rule_source::ApprovalRuleSource;
