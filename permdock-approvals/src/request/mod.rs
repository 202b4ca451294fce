//! Requests for approval, and the pure rules that move one from state to state.
//!
//! It does no I/O, and may use `store` for its records.

mod lifecycle;
mod model;
mod person;
mod quorum;
mod record;
mod showing;
mod similar;
mod state;
mod unshown;
mod verdict;
mod withdrawal;

pub use self::model::{
    PlanStep, Request, RequestCheck, RequestId, Requester, ResourceRef, Signature, Status,
};
pub(crate) use self::model::{Proof, is_withheld};
#[cfg(feature = "utoipa")]
pub(crate) use self::person::ANSWER_SCOPE;
pub(crate) use self::person::{Person, key};
pub(crate) use self::showing::holds_secret;
pub use self::similar::Similar;
pub use self::state::RequestState;
pub(crate) use self::state::ResumeBy;
pub(crate) use self::verdict::{Ballot, BallotError};
pub use self::verdict::{Ineligible, Verdict};
pub use self::withdrawal::Leaver;
