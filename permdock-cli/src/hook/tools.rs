//! Claude Code's tools, under the names that rules use.

use heck::ToSnakeCase;
use permdock_agents::ToolCall;
use serde_json::{Map, Value};

use crate::failure::Failure;

/// Its tools that touch only the session itself. They count as read-only.
pub(super) const OF_THE_SESSION: [&str; 7] = [
    "ask_user_question",
    "bash_output",
    "cron_list",
    "enter_plan_mode",
    "list_mcp_resources_tool",
    "task_output",
    "tool_search",
];

/// Members that a model may change on each attempt, and that do not affect what runs. They are
/// dropped so that a retry gets the same token.
const INCIDENTAL: [&str; 3] = ["description", "timeout", "timeout_ms"];

/// Turns one of Claude Code's tool calls into ours. The rest of the input is kept, so that an
/// approval also covers, say, the content of a file.
pub(super) fn translate(name: &str, mut input: Map<String, Value>) -> Result<ToolCall, Failure> {
    if matches!(name, "Bash" | "Monitor" | "PowerShell" | "Agent" | "Task") {
        input.retain(|field, _| !INCIDENTAL.contains(&field.as_str()));
    }
    if matches!(name, "Agent" | "Task") {
        input.entry("subagent_type").or_insert("general-purpose".into());
    }
    // Our name for the tool, then Claude Code's name and ours for the member that rules match.
    let (tool, theirs, ours) = match name {
        "Bash" => ("bash", "command", "command"),
        "Monitor" if input.contains_key("command") => ("bash", "command", "command"),
        // Its grammar is not bash's, so no `bash` rule may allow it.
        "PowerShell" => ("powershell", "command", "command"),
        "Read" => ("read", "file_path", "path"),
        "NotebookRead" => ("read", "notebook_path", "path"),
        "LSP" => ("read", "filePath", "path"),
        "Write" => ("write", "file_path", "path"),
        "Edit" | "MultiEdit" => ("edit", "file_path", "path"),
        "NotebookEdit" => ("notebook_edit", "notebook_path", "path"),
        "LS" => ("ls", "path", "path"),
        "Glob" => ("glob", "pattern", "pattern"),
        "Grep" => ("grep", "pattern", "pattern"),
        "WebFetch" => ("web_fetch", "url", "url"),
        "Agent" | "Task" => ("spawn_agent", "subagent_type", "agent"),
        "TodoWrite" | "TodoRead" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" => {
            return Ok(ToolCall::new("todo_write", Value::Object(input)));
        }
        mcp if mcp.starts_with("mcp__") => return Ok(ToolCall::new(mcp, Value::Object(input))),
        other => return Ok(ToolCall::new(other.to_snake_case(), Value::Object(input))),
    };
    let missing = || Failure::Event(format!("{name} needs a string in `tool_input.{theirs}`"));
    let value = input.remove(theirs).filter(Value::is_string).ok_or_else(missing)?;
    input.insert(ours.to_owned(), value);
    Ok(ToolCall::new(tool, Value::Object(input)))
}
