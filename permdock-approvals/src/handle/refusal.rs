//! Why a call, or a verdict, did not go ahead.

use std::fmt;

use permdock_core::engine::{DeniedCall, Part};
use permdock_core::{ApprovalFailure, Denial, Detail, Problem, Reason};

use crate::error::{ConfigError, Outage};
use crate::request::{Ineligible, Request, RequestId, RequestState, ResumeBy, Status};

/// Why an enforced call must not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The policy denies it, or its approval cannot be used.
    #[error("{0}")]
    Denied(Box<Denied>),
    /// It waits for this request. Resume it with the request's token once that is approved.
    #[error("{}", .0.next_step(ResumeBy::Token))]
    ApprovalRequired(Box<Request>),
    /// The principal has as many pending requests as the handle allows.
    #[error("Too many of your requests are waiting for approval; try again once some have ended.")]
    TooManyPending,
    /// Nobody is signed in. Over HTTP this stands for the denial of an anonymous caller, who must
    /// not learn more.
    #[error("Sign in, then repeat the request.")]
    Anonymous,
    /// The row that the call names does not exist. Over HTTP this also stands for a
    /// [concealed](Denied::concealed) denial.
    #[error("There is no such row.")]
    NotFound,
    /// While the call waited for its body, it came to need an approval that it had not asked for.
    #[error("While this call was being sent, it came to need approval; send it again.")]
    Changed,
    /// The call itself is malformed or too large, as this problem says.
    #[error("{}", .0.detail)]
    Invalid(Box<Problem>),
    /// The rows of a call that checks several cannot be one call.
    #[error(transparent)]
    InvalidRows(#[from] InvalidRows),
    /// Something that the check depends on is down.
    #[error(transparent)]
    Unavailable(#[from] Outage),
    /// The app is wired wrongly.
    #[error(transparent)]
    Misconfigured(#[from] ConfigError),
}

/// Why some rows cannot be checked together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidRows {
    /// There are none.
    #[error("no row is named; name at least one")]
    Empty,
    /// There are more than this many.
    #[error("too many rows are named; name at most {0}")]
    TooMany(usize),
    /// A row of this resource is among them twice.
    #[error("the same {0} is named twice; name each row once")]
    Repeated(&'static str),
    /// No one tenant's approvers could answer for all of them.
    #[error("these rows need approval in several tenants; make one call for each tenant")]
    SeveralTenants,
}

impl InvalidRows {
    pub(crate) fn check_count(rows: usize, most: usize) -> Result<(), Self> {
        match rows {
            0 => Err(Self::Empty),
            _ if rows > most => Err(Self::TooMany(most)),
            _ => Ok(()),
        }
    }
}

impl Refusal {
    /// The policy's reasons. Empty unless it is a denial.
    pub fn denials(&self) -> &[Denial] {
        match self {
            Self::Denied(denied) => &denied.denials,
            _ => &[],
        }
    }
}

impl From<Box<Problem>> for Refusal {
    fn from(problem: Box<Problem>) -> Self {
        Self::Invalid(problem)
    }
}

/// A denial with its reasons. It prints as one sentence that says what to do next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Denied {
    /// The permission's key.
    pub permission: &'static str,
    /// Its OAuth scope.
    pub scope: &'static str,
    /// Its resource's name.
    pub resource: &'static str,
    /// The id of the row that is denied, if the call checks several.
    pub row: Option<String>,
    /// Why. Never empty.
    pub denials: Vec<Denial>,
    /// The resource's other permissions that the subject does hold here.
    pub alternatives: Vec<&'static str>,
    /// The request whose state refused a resume.
    pub request: Option<RequestId>,
    /// Whether the caller must not learn that the row exists: it is another tenant's, or hidden.
    pub concealed: bool,
    pub(crate) anonymous: bool,
    /// When it was decided, in Unix seconds, if a quota is concerned.
    pub(crate) now: i64,
}

impl Denied {
    pub(crate) fn new(
        refused: DeniedCall,
        request: Option<RequestId>,
        anonymous: bool,
        now: i64,
    ) -> Box<Self> {
        let DeniedCall { permission, scope, resource, denials, alternatives, concealed } = refused;
        Box::new(Self {
            permission,
            scope,
            resource,
            row: None,
            denials,
            alternatives,
            request,
            concealed,
            anonymous,
            now,
        })
    }

    /// For a check that the policy allows, and that its approval or its quota stops.
    pub(crate) fn despite_policy(
        part: &Part,
        denial: Denial,
        request: Option<RequestId>,
        anonymous: bool,
    ) -> Box<Self> {
        let Part { permission, scope, resource, now, .. } = *part;
        let (denials, alternatives) = (vec![denial], Vec::new());
        let refused =
            DeniedCall { permission, scope, resource, denials, alternatives, concealed: false };
        Self::new(refused, request, anonymous, now)
    }

    /// Whether any denial has this reason.
    pub fn has(&self, reason: Reason) -> bool {
        self.denials.iter().any(|denial| denial.reason == reason)
    }

    fn advice(&self) -> String {
        let failure = self.denials.iter().find_map(|denial| match denial.detail {
            Some(Detail::Approval(failure)) => Some(failure),
            _ => None,
        });
        let advice = match failure {
            Some(ApprovalFailure::Pending) => "wait for the approvers, then send it again",
            Some(ApprovalFailure::Rejected) => "an approver rejected it, so do not retry",
            Some(ApprovalFailure::Consumed) => "it has already run, so do not retry",
            Some(ApprovalFailure::Mismatch) => {
                "repeat the very call that was approved, or send this one without a token to ask for it"
            }
            Some(_) => "send it without a token to ask for approval",
            None if self.has(Reason::StaleApproval) => {
                "the row has changed since, so send it without a token to ask again"
            }
            None if self.has(Reason::NotDelegated) || self.has(Reason::NoDelegation) => {
                return format!("have the scope {} delegated first", self.scope);
            }
            None if self.has(Reason::Limit) => "try again once the quota has reset",
            None if self.has(Reason::InsufficientUserAuthentication) => {
                "sign in again, more strongly"
            }
            None if self.has(Reason::NotEntitled) => "upgrade the plan first",
            None if self.has(Reason::Purpose) || self.has(Reason::ReasonRequired) => {
                "give an accepted purpose and a reason"
            }
            None if self.has(Reason::Validation) => "correct the input",
            None if self.alternatives.is_empty() => "retrying will not help",
            None => return format!("you may use {} instead", self.alternatives.join(", ")),
        };
        advice.to_owned()
    }
}

impl fmt::Display for Denied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons: Vec<String> = self.denials.iter().map(ToString::to_string).collect();
        write!(f, "{} is denied ({}); {}.", self.permission, reasons.join(", "), self.advice())
    }
}

/// Why a request could not be read or answered. Only an outage leaves it unknown whether a
/// verdict was stored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The subject is anonymous.
    #[error("Sign in first.")]
    Anonymous,
    /// There is no such request, or this subject may not know of it.
    #[error("There is no such request.")]
    NotFound,
    /// This subject may not answer it.
    #[error(transparent)]
    Ineligible(#[from] Ineligible),
    /// This person has already signed.
    #[error("You have already signed this request; it needs someone else.")]
    Repeated,
    /// It is no longer pending.
    #[error("This request is already {0}.")]
    Ended(Status),
    /// Only the requester cancels or repeats a request.
    #[error("Only whoever made this request can cancel or repeat it.")]
    NotRequester,
    /// It cannot be cancelled or repeated, or has no receipt, in this state.
    #[error("That cannot be done with a request that is {0}.")]
    WrongState(RequestState),
    /// The principal has as many pending requests as the handle allows.
    #[error("{}", Refusal::TooManyPending)]
    TooManyPending,
    /// The subject may not read the history.
    #[error("{0}")]
    Denied(Box<Denied>),
    /// An argument is out of range.
    #[error("`{name}` {problem}.")]
    Invalid {
        /// Its name, such as `note` or `cursor`.
        name: &'static str,
        /// What it must be.
        problem: &'static str,
    },
    /// The store is down.
    #[error(transparent)]
    Unavailable(#[from] Outage),
}
