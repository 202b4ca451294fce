use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{Gate, Mode, ToolCall, ToolRules, tool_rules};
use permdock_approvals::{MemoryStore, PermDock, Refusal};
use serde_json::json;

use crate::threads::world::*;

#[tokio::test]
async fn an_approved_call_passes_once_and_only_in_its_thread() {
    let gate = Gate::new(tool::Call, ToolRules::default());
    let (permdock, thread) = start_behind(&gate);
    let id = asked(&thread, shell("git push")).await;
    assert_eq!(asked(&thread, shell("git push")).await, id);
    permdock.approve(&person("sam", Role::Developer), id, None).await.unwrap_err();
    permdock.approve(&person("lee", Role::Lead), id, None).await.unwrap();

    assert_eq!(answer(&gate.thread(&permdock, "t2", workspace()), shell("git push")).await, Ask);
    assert_eq!(answer(&thread, shell("git push --force")).await, Ask);
    assert_eq!(thread.check(&agent(), &shell("git push")).await.unwrap().request, Some(id));
    assert_eq!(answer(&thread, shell("git push")).await, Deny);
}

#[tokio::test]
async fn the_policy_binds_what_the_rules_allow() {
    let (_, thread) = start(tool_rules! { allow: ["wire", "bash(pwd)"] });
    assert_eq!(answer(&thread, ToolCall::new("wire", json!({}))).await, Ask);
    assert_eq!(answer(&thread, shell("pwd")).await, Allow);
    let stranger = thread.check(&person("lee", Role::Lead), &shell("pwd")).await;
    assert!(matches!(stranger, Err(Refusal::Denied(_))));
}

#[tokio::test]
async fn a_policy_that_forgets_to_ask_runs_nothing() {
    let gate = Gate::new(tool::Careless, ToolRules::default());
    let thread = gate.thread(&PermDock::new(MemoryStore::new()), "t1", workspace());
    let refusal = thread.check(&agent(), &shell("git push")).await.unwrap_err();
    assert!(matches!(refusal, Refusal::Misconfigured(_)));
    assert!(refusal.to_string().contains("call.asks"), "{refusal}");
}

#[tokio::test]
async fn a_before_tool_hook_only_tightens() {
    let gate = Gate::new(tool::Call, tool_rules! { allow: ["bash(echo:*)"], deny: ["bash(rm:*)"] })
        .before_tool(|_, call| match call.summary().as_str() {
            "echo ask" => Some(Ask),
            "echo deny" => Some(Deny),
            "echo panic" => panic!("a broken hook"),
            _ => Some(Allow),
        })
        .permission_request(|_, call| call.summary().starts_with("echo").then_some(Allow));
    let (_, thread) = start_behind(&gate);
    let cases = [("echo ask", Ask), ("echo deny", Deny), ("echo panic", Deny), ("echo", Allow)];
    for (command, expected) in cases.into_iter().chain([("rm x", Deny), ("make", Ask)]) {
        assert_eq!(answer(&thread, shell(command)).await, expected, "{command}");
    }
    thread.set_mode(&person("dev", Role::Developer), Mode::DontAsk).unwrap();
    assert_eq!(answer(&thread, shell("echo ask")).await, Deny);
}

#[tokio::test]
async fn a_permission_request_hook_answers_only_what_would_ask() {
    let gate = Gate::new(tool::Call, tool_rules! { allow: ["bash(pwd)"], deny: ["bash(rm:*)"] })
        .permission_request(|_, _| Some(Allow))
        .permission_request(|_, call| ["pwd", "curl"].contains(&&*call.summary()).then_some(Deny));
    let thread = start_behind(&gate).1.capped_by(&tool_rules! { ask: ["bash(git push:*)"] });
    let cases =
        [("make", Allow), ("curl", Deny), ("pwd", Allow), ("rm x", Deny), ("git push", Ask)];
    for (command, expected) in cases {
        assert_eq!(answer(&thread, shell(command)).await, expected, "{command}");
    }
    let search = ToolCall::new("grep", json!({ "pattern": "a" }));
    let rules = tool_rules! { ask: ["bash"], deny: ["bash(rm:*)", "read(secrets/**)"] };
    let gate = Gate::new(tool::Call, rules).permission_request(|_, _| Some(Allow));
    for call in [edit(".git/config"), shell("$A x"), shell("tee perm*.toml"), search] {
        assert_eq!(answer(&start_behind(&gate).1, call).await, Ask);
    }
}

#[tokio::test]
async fn a_parent_that_names_no_mode_still_caps_with_the_default() {
    let (_, parent) = start(tool_rules! { deny: ["bash(curl:*)"] });
    let child = parent.subagent("a", tool_rules! { allow: ["bash(make)"] });
    assert_eq!(answer(&child, shell("make")).await, Ask);
}

#[tokio::test]
async fn a_subagent_is_capped_by_its_ancestors_as_they_are_now() {
    let (_, parent) = start(tool_rules! { mode: AcceptEdits, allow: ["bash(curl:*)"] });
    let parent = parent.capped_by(&tool_rules! { deny: ["bash(curl:*)"] });
    let loose = tool_rules! { mode: Bypass, allow_bypass: true };
    let grandchild = parent.subagent("a", loose.clone()).subagent("b", loose);
    assert_eq!(answer(&grandchild, shell("curl x")).await, Deny);
    assert_eq!(answer(&grandchild, shell("make")).await, Ask);
    assert_eq!(answer(&grandchild, edit("src/a.rs")).await, Allow);
    parent.set_mode(&person("dev", Role::Developer), Mode::Plan).unwrap();
    assert_eq!(answer(&grandchild, edit("src/a.rs")).await, Deny);
}
