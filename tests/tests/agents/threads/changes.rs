use permdock_agents::Answer::{Allow, Ask, Deny};
use permdock_agents::{Change, Mode, Rule, ThreadError, ToolCall, ToolRules, tool_rules};
use serde_json::json;

use crate::threads::world::*;

#[tokio::test]
async fn only_a_person_changes_the_mode_and_it_is_recorded() {
    let (_, thread) = start(ToolRules::default());
    let dev = person("dev", Role::Developer);
    assert!(matches!(thread.set_mode(&agent(), Mode::AcceptEdits), Err(ThreadError::NotHuman)));
    assert!(matches!(thread.set_mode(&dev, Mode::Bypass), Err(ThreadError::Bypass(_))));
    thread.set_mode(&dev, Mode::Plan).unwrap();
    assert_eq!((thread.mode(), answer(&thread, edit("a.rs")).await), (Mode::Plan, Deny));
    let changes = thread.changes();
    assert!(matches!(&changes[..], [Change::Mode { mode: Mode::Plan, by, .. }] if by.id == "dev"));
}

#[tokio::test]
async fn an_approver_keeps_a_suggested_rule_for_the_thread() {
    let (permdock, thread) = start(ToolRules::default());
    let (lee, id) = (person("lee", Role::Lead), asked(&thread, shell("npm test -- a")).await);
    let rule: Rule = "bash(npm test:*)".parse().unwrap();
    assert!(thread.suggestions(id).contains(&rule), "{:?}", thread.suggestions(id));

    let early = thread.keep(&lee, id, rule.clone()).await;
    assert!(matches!(early, Err(ThreadError::NotTheApprover)));
    permdock.approve(&lee, id, None).await.unwrap();
    let other = thread.keep(&person("liz", Role::Lead), id, rule.clone()).await;
    assert!(matches!(other, Err(ThreadError::NotTheApprover)));
    let wider = thread.keep(&lee, id, "bash".parse().unwrap()).await;
    assert!(matches!(wider, Err(ThreadError::NotSuggested)));
    thread.keep(&lee, id, rule).await.unwrap();
    assert_eq!(answer(&thread, shell("npm test -- b")).await, Allow);
    assert_eq!(answer(&thread, shell("npm publish")).await, Ask);

    let stored = serde_json::to_string(&thread.changes()).unwrap();
    let fresh = start(ToolRules::default()).1;
    assert_eq!(answer(&fresh, shell("npm test -- b")).await, Ask);
    let restored = fresh.restore(serde_json::from_str::<Vec<Change>>(&stored).unwrap()).unwrap();
    assert_eq!(answer(&restored, shell("npm test -- b")).await, Allow);
}

#[tokio::test]
async fn one_person_cannot_keep_what_took_two() {
    let (permdock, thread) = start(ToolRules::default());
    let id = asked(&thread, ToolCall::new("wire", json!({}))).await;
    for approver in ["lee", "liz"] {
        permdock.approve(&person(approver, Role::Lead), id, None).await.unwrap();
    }
    let kept = thread.keep(&person("liz", Role::Lead), id, "wire".parse().unwrap()).await;
    assert!(matches!(kept, Err(ThreadError::NotTheApprover)));
}

#[tokio::test]
async fn nothing_is_suggested_that_would_not_stop_the_asking() {
    let (_, thread) = start(tool_rules! { ask: ["bash(git push:*)"] });
    assert_eq!(thread.suggestions(asked(&thread, shell("git push")).await), []);
    assert_eq!(thread.suggestions(asked(&thread, edit(".git/config")).await), []);
}

#[test]
fn stored_changes_keep_opening() {
    let stored = r#"[
        {"type":"mode","mode":"bypass","by":{"id":"dev","roles":[]},"at":"2030-01-01T00:00:00Z"},
        {"type":"kept","rule":"wire","request":"0e5c8f0c-6f55-4f3c-9a39-3f1c1d5a7b11",
         "by":{"id":"lee","roles":["lead"]},"at":"2030-01-01T00:01:00Z"}
    ]"#;
    let changes: Vec<Change> = serde_json::from_str(stored).unwrap();
    let refused = start(ToolRules::default()).1.restore(changes.clone());
    assert!(matches!(refused, Err(ThreadError::Bypass(_))));
    let thread = start(tool_rules! { allow_bypass: true }).1.restore(changes.clone()).unwrap();
    assert_eq!((thread.mode(), thread.changes()), (Mode::Bypass, changes));
}
