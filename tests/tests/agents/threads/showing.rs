//! What the approver of a thread's call is given.

use permdock_agents::{Gate, GatedCall, ToolCall, ToolRules};
use permdock_approvals::{MemoryStore, PermDock, Refusal, Request};
use permdock_core::prelude::*;
use serde_json::json;

use crate::threads::world::{shell, workspace};

struct User {
    id: &'static str,
}

define_permissions! {
    principal: User { id: id, roles: none },
    roles: [Lead],
    tool { collection: [Call(GatedCall)] },
}

#[policy]
fn tools() {
    allow(tool::Call).to(authenticated()).approval(human().show([summary, arguments]));
    deny(tool::Call).when(|call, _| call.arguments["password"] == "fake-banned");
}

async fn check(call: &ToolCall) -> Refusal {
    let permdock = PermDock::new(MemoryStore::new());
    let thread = Gate::new(tool::Call, ToolRules::default()).thread(&permdock, "t1", workspace());
    thread.check(&Subject::new(User { id: "dev" }), call).await.unwrap_err()
}

async fn asked(call: &ToolCall) -> Request {
    match check(call).await {
        Refusal::ApprovalRequired(request) => *request,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_policy_that_shows_the_summary_shows_the_whole_call() {
    let command = format!("git commit -m '{}' && git push --force", "word ".repeat(60));
    assert_eq!(asked(&shell(&command)).await.summary["summary"], command);
    let write = ToolCall::new("write", json!({ "path": "a.txt", "content": "one\ntwo" }));
    assert_eq!(asked(&write).await.summary["summary"], "a.txt\ncontent:\n┆ one\n┆ two");
}

#[tokio::test]
async fn arguments_are_redacted_when_shown_and_whole_in_conditions_and_tokens() {
    let login = |password| ToolCall::new("login", json!({ "user": "a", "password": password }));
    let (one, other) = (asked(&login("fake-1")).await, asked(&login("fake-2")).await);
    assert_eq!(one.summary["arguments"], json!({ "user": "a", "password": "[redacted]" }));
    assert_ne!(one.token, other.token);
    assert!(matches!(check(&login("fake-banned")).await, Refusal::Denied(_)));
}
