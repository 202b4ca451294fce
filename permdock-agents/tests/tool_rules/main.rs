//! Tool rules, through the crate's public interface. Shell commands are parsed, never run.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod escapers;
mod grammar;
mod limits;
mod order;
mod paths;
mod properties;
mod redaction;
mod shell;
mod showing;
mod unclear;
mod urls;
mod whole;
mod wire;

use permdock_agents::{Answer, ToolCall, ToolRules, Workspace};
use serde_json::json;

fn workspace() -> Workspace {
    Workspace::remote("/srv/app").unwrap()
}

fn bash(command: &str) -> ToolCall {
    ToolCall::new("bash", json!({ "command": command }))
}

fn file(tool: &str, path: &str) -> ToolCall {
    ToolCall::new(tool, json!({ "path": path }))
}

fn fetch(url: &str) -> ToolCall {
    ToolCall::new("web_fetch", json!({ "url": url }))
}

fn tool(name: &str) -> ToolCall {
    ToolCall::new(name, json!({}))
}

fn answer(rules: &ToolRules, call: &ToolCall) -> Answer {
    rules.decide(call, &workspace()).answer
}

/// Reports every call that gets another answer, not only the first.
#[track_caller]
fn assert_all_in(
    workspace: &Workspace,
    rules: &ToolRules,
    expected: Answer,
    calls: impl IntoIterator<Item = ToolCall>,
) {
    let wrong: Vec<_> = calls
        .into_iter()
        .map(|call| (rules.decide(&call, workspace), call))
        .filter(|(ruling, _)| ruling.answer != expected)
        .map(|(ruling, call)| format!("{} {}: {ruling:?}", call.tool, call.input))
        .collect();
    assert!(wrong.is_empty(), "expected {expected}:\n{}", wrong.join("\n"));
}

#[track_caller]
fn assert_all(rules: &ToolRules, expected: Answer, calls: impl IntoIterator<Item = ToolCall>) {
    assert_all_in(&workspace(), rules, expected, calls);
}
