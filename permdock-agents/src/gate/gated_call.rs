//! A tool call as the policy sees it.

use serde::Serialize;
use serde_json::Value;

use crate::{Answer, Ruling, ToolCall};

/// The input of a [`Gate`](crate::Gate)'s permission. An approval is bound to all of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GatedCall {
    /// The tool's name.
    pub tool: String,
    /// The command, path or address, with secrets redacted.
    pub summary: String,
    /// The programs that a shell command runs, which a cut summary might not show.
    pub programs: Vec<String>,
    /// What the caller says that it acts on, such as `db:prod`.
    pub resource: Option<String>,
    /// The folder that the caller says it works in.
    pub workspace: String,
    /// The [`Thread`](crate::Thread) that it was made in, if any.
    pub thread: Option<String>,
    /// Whether the tool rules want a person's approval.
    pub asks: bool,
    /// Why they answered as they did.
    pub reason: String,
    /// The tool's whole input. It is not redacted, so do not show it.
    pub arguments: Value,
}

impl GatedCall {
    pub(super) fn new(call: &ToolCall, workspace: String, ruling: &Ruling) -> Self {
        Self {
            tool: call.tool.clone(),
            summary: call.summary(),
            programs: call.programs(),
            resource: None,
            workspace,
            thread: None,
            asks: ruling.answer == Answer::Ask,
            reason: ruling.reason.to_string(),
            arguments: call.input.clone(),
        }
    }
}
