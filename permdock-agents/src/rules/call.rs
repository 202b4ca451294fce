//! A tool call.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What an agent wants to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The tool's name, such as `bash` or `mcp__github__merge`.
    pub tool: String,
    /// Its arguments.
    pub input: Value,
}

impl ToolCall {
    /// A call of any tool.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input }
    }

    /// A `bash` call that runs exactly these arguments.
    pub fn command(argv: &[impl AsRef<str>]) -> Self {
        let quoter = shlex::Quoter::new().allow_nul(true);
        Self::new("bash", json!({ "command": quoter.join(argv.iter().map(AsRef::as_ref)).ok() }))
    }

    pub(super) fn text(&self, member: &str) -> Option<&str> {
        self.input.get(member)?.as_str()
    }
}
