//! What Claude Code writes to the hook's standard input.

use std::io::{self, IsTerminal, Read};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::failure::Failure;

const MAX_BYTES: u64 = 16 << 20;

/// The members that the hook reads. The ids of the session and of the attempt are left out, so that
/// a retry gets the same token.
#[derive(Deserialize)]
pub(super) struct Event {
    hook_event_name: Option<String>,
    pub(super) cwd: String,
    pub(super) tool_name: String,
    pub(super) tool_input: Map<String, Value>,
}

impl Event {
    pub(super) fn read() -> Result<Self, Failure> {
        let invalid = |cause: &str| Failure::Event(format!("{cause:.200}"));
        if io::stdin().is_terminal() {
            return Err(invalid("pipe it to standard input"));
        }
        let mut bytes = Vec::new();
        let read = io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| invalid(&error.to_string()))? as u64 > MAX_BYTES {
            return Err(invalid("it is larger than 16 MiB"));
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let event: Self =
            serde_json::from_slice(json).map_err(|error| invalid(&error.to_string()))?;
        if let Some(other) = event.hook_event_name.as_ref().filter(|name| *name != "PreToolUse") {
            return Err(invalid(&format!("the hook was given {other:?} instead")));
        }
        if event.tool_name.is_empty() {
            return Err(invalid("`tool_name` is empty"));
        }
        Ok(event)
    }
}
