//! The JSON of the gate's route, for its server and for the `permdock` command.
//!
//! A call that is refused, or must wait, is answered with a problem instead.

use std::ops::Not;

use permdock_approvals::RequestId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Answer;

/// What a client posts. The token binds the JSON as it was sent, so a member that is not set must
/// stay out of it.
// An unknown member is refused, so that a misspelt `ask` cannot let a call run unasked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GateRequest {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    pub input: Value,
    /// The folder that the client works in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// What the client says that it acts on, such as `db:prod`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// Whether to ask for approval even if the server's rules allow the call.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub ask: bool,
    /// The client's reason for asking, which approvers are shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether only to report what would happen, without asking or spending anything.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub observe: bool,
}

/// The body of a 200. The server writes `would` as an [`Answer`], and a client reads it as text.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum GateOutcome<Would = Answer> {
    /// The call may run.
    Granted {
        /// The request whose approval was spent. A client does not need it, and does not read it.
        #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
        request: Option<RequestId>,
    },
    /// The call was only observed.
    Observed {
        /// What the gate would have answered.
        would: Would,
        /// Why.
        #[serde(default)]
        reason: String,
    },
}

impl GateOutcome<Option<String>> {
    /// Reads a server's answer, ignoring unknown members. `None` for any other outcome or JSON.
    pub fn read(answer: &Value) -> Option<Self> {
        // Serde would also take the array `["granted"]` for a grant.
        answer.is_object().then(|| Self::deserialize(answer).ok())?
    }
}
