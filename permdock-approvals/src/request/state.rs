//! Where a request stands, and what that means for its requester.

use std::fmt;

use permdock_core::ApprovalFailure;

use super::model::{Request, Status};

/// Where a [`Request`] stands: its [`Status`], or what has become of it since its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestState {
    /// It waits for approvers.
    Pending,
    /// It is approved, and its call has not run yet.
    Approved,
    /// It was approved, and its call has run.
    Consumed,
    /// An approver refused it.
    Rejected,
    /// Its time ran out.
    Expired,
    /// It was withdrawn.
    Cancelled,
    /// A newer request already asks for the same call again.
    Repeated,
}

impl RequestState {
    /// The wire name, such as `consumed`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Consumed => "consumed",
            Self::Rejected => "rejected",
            Self::Expired => "expired",
            Self::Cancelled => "cancelled",
            Self::Repeated => "repeated",
        }
    }
}

impl From<Status> for RequestState {
    fn from(status: Status) -> Self {
        match status {
            Status::Pending => Self::Pending,
            Status::Approved => Self::Approved,
            Status::Rejected => Self::Rejected,
            Status::Expired => Self::Expired,
            Status::Cancelled => Self::Cancelled,
        }
    }
}

impl fmt::Display for RequestState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// How a caller resumes an approved call, which depends on the interface that it came through.
#[derive(Clone, Copy)]
pub(crate) enum ResumeBy {
    /// Rust code passes the token.
    Token,
    /// An HTTP client sends the token in a header.
    Header,
    /// An MCP client has nowhere to put a token, so its call is recognised by its arguments.
    SameArguments,
}

impl Request {
    /// Never [`RequestState::Repeated`], which only a look at the newer request can tell.
    pub(crate) fn state(&self) -> RequestState {
        if self.consumed_at.is_some() { RequestState::Consumed } else { self.status.into() }
    }

    /// Why this request cannot be spent. Call it only when that is so: it takes an approved
    /// request for one whose call has run.
    pub(crate) fn failure(&self) -> ApprovalFailure {
        match self.status {
            Status::Pending => ApprovalFailure::Pending,
            Status::Approved => ApprovalFailure::Consumed,
            Status::Rejected => ApprovalFailure::Rejected,
            Status::Expired => ApprovalFailure::Expired,
            Status::Cancelled => ApprovalFailure::Cancelled,
        }
    }

    /// One sentence that tells the requester of an open request how to get the call run.
    pub(crate) fn next_step(&self, resume: ResumeBy) -> String {
        let Self { permission, approvers, .. } = self;
        let how = match resume {
            ResumeBy::Token => "its token",
            ResumeBy::Header => "its token in the PermDock-Approval header",
            ResumeBy::SameArguments => "the same arguments",
        };
        match self.status {
            Status::Approved => {
                format!("{permission} is approved; repeat the call with {how} to run it.")
            }
            _ => format!(
                "{permission} needs {approvers}; once approved, repeat the call with {how}."
            ),
        }
    }
}
