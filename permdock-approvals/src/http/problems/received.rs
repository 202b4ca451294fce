//! A problem as a client reads it.

use permdock_core::{ApprovalFailure, Token};
use serde::Deserialize;
use serde_json::Value;

use super::members::RequestRef;

/// The members of a problem that the `permdock` command acts on.
///
/// The server may be newer than its client, so any type is accepted, and other members are ignored.
#[derive(Debug, Deserialize)]
pub struct ReceivedProblem {
    /// The HTTP status.
    pub status: u16,
    /// The server's sentence. Escape it before showing it.
    pub detail: String,
    /// What resumes the call, if it waits for approval.
    pub token: Option<Token>,
    /// The request that the call waits for, or could not be resumed with.
    pub approval: Option<RequestRef>,
    /// Left as JSON, because a newer server may have reasons that `Reason` lacks.
    #[serde(default)]
    denials: Vec<Value>,
}

impl ReceivedProblem {
    /// Whether one of its denials has this detail.
    pub fn is_denied_with(&self, failure: ApprovalFailure) -> bool {
        self.denials.iter().any(|denial| denial["detail"] == failure.as_str())
    }
}
