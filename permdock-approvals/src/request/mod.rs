//! Requests for approval, and the pure rules that move one from state to state.

mod lifecycle;
mod model;
mod person;
mod quorum;
mod record;
mod verdict;

pub use self::model::{Request, RequestId, Requester, ResourceRef, Signature, Status};
pub(crate) use self::person::{Person, key};
pub use self::verdict::Ineligible;
pub(crate) use self::verdict::{Refused, Verdict};
