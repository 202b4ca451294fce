//! The gate route of the payouts examples. Its commands are only ever parsed.

use permdock_tests::{Call, Framework, Payouts, logs, on_both};
use serde_json::{Value, json};

on_both! {
    tool_rules_allow_and_deny,
    an_ask_is_approved_and_resumed_once,
    an_approval_binds_the_whole_call,
    approvers_see_the_whole_call,
    no_secret_is_shown_or_stored,
    only_the_requester_gets_the_token_of_a_secret,
    a_client_can_only_tighten,
    observing_asks_nobody,
    strangers_and_bad_bodies_are_refused,
}

fn shell(app: &Payouts, command: &str, more: Value) -> Call {
    let mut body = json!({ "tool": "bash", "input": { "command": command } });
    body.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    app.post("/gate").by("alice-agent").json(body)
}

async fn tool_rules_allow_and_deny(framework: Framework) {
    let app = Payouts::start(framework).await;
    let allowed = shell(&app, "git status", json!({})).await.expect(200);
    assert_eq!(allowed.json, json!({ "outcome": "granted" }));
    let denied = shell(&app, "git status && rm x", json!({})).await.denied("deny");
    assert!(denied.json["denials"][0]["detail"]["name"].as_str().unwrap().contains("bash(rm:*)"));
    assert!(denied.json["detail"].as_str().unwrap().contains("bash(rm:*)"), "{}", denied.text);
    let read =
        json!({ "tool": "read", "input": { "path": "/app/secrets/a" }, "workspace": "/app" });
    app.post("/gate").by("alice").json(read).await.denied("deny");
}

async fn an_ask_is_approved_and_resumed_once(framework: Framework) {
    let app = Payouts::start(framework).await;
    let push = || shell(&app, "git push", json!({ "resource": "repo:app" }));
    let ask = push().await.ask();
    let shown = app.request(&ask).by("bob").await.expect(200).json["summary"].clone();
    assert_eq!((&shown["summary"], &shown["resource"]), (&json!("git push"), &json!("repo:app")));
    app.approve(&ask).by("alice").await.ineligible("approver-is-principal");
    push().resuming(&ask).await.not_resumed("approval-pending");
    app.approve(&ask).by("bob").await.expect(200);
    assert_eq!(push().resuming(&ask).await.expect(200).json["request"], ask.id);
    push().resuming(&ask).await.not_resumed("approval-consumed");
}

async fn an_approval_binds_the_whole_call(framework: Framework) {
    let app = Payouts::start(framework).await;
    let write = |content: &str| {
        let body = json!({ "tool": "write", "input": { "path": "a.txt", "content": content } });
        app.post("/gate").by("alice").json(body)
    };
    let ask = app.approved(write("harmless"), &["bob"]).await;
    write("something else").resuming(&ask).await.not_resumed("approval-mismatch");
    write("harmless").resuming(&ask).await.expect(200);
}

async fn approvers_see_the_whole_call(framework: Framework) {
    let app = Payouts::start(framework).await;
    let command = format!("git commit -m '{}' && git push --force", "word ".repeat(60));
    let reason = format!("{}and so on", "because ".repeat(40));
    let ask = shell(&app, &command, json!({ "reason": reason })).await.ask();
    let shown = app.request(&ask).by("bob").await.expect(200).json["summary"].take();
    assert_eq!(shown["summary"], command);
    assert!(shown["reason"].as_str().unwrap().ends_with(&reason), "{shown}");
}

async fn only_the_requester_gets_the_token_of_a_secret(framework: Framework) {
    let app = Payouts::start(framework).await;
    let set = || shell(&app, "gh secret set DB --body fake-value", json!({}));
    let ask = set().await.ask();
    let seen = app.request(&ask).by("bob").await.expect(200).text;
    assert!(seen.contains("gh secret set DB --body [redacted]"), "{seen}");
    assert!(!seen.contains("fake-value") && !seen.contains(&ask.token), "{seen}");
    app.approve(&ask).by("bob").await.expect(200);
    set().resuming(&ask).await.expect(200);
}

async fn no_secret_is_shown_or_stored(framework: Framework) {
    let app = Payouts::start(framework).await;
    shell(&app, "psql postgres://app:hunter2@db/prod", json!({})).await.ask();
    let stored = sqlx::query_scalar("SELECT document FROM permdock_requests");
    let stored: String = stored.fetch_one(&mut app.database().await).await.unwrap();
    assert!(stored.contains("psql") && !stored.contains("hunter2"), "{stored}");
}

async fn a_client_can_only_tighten(framework: Framework) {
    let app = Payouts::start(framework).await;
    shell(&app, "git status", json!({ "ask": true })).await.ask();
    shell(&app, "rm x", json!({ "ask": true })).await.denied("deny");
    shell(&app, "git push", json!({ "ask": false })).await.ask();
    shell(&app, "git push", json!({ "mode": "bypass" })).await.problem(400, "validation");
}

async fn observing_asks_nobody(framework: Framework) {
    let app = Payouts::start(framework).await;
    for (command, would) in [("pwd", "allow"), ("make observed", "ask"), ("rm x", "deny")] {
        let seen = shell(&app, command, json!({ "observe": true })).await.expect(200).json;
        assert_eq!((&seen["outcome"], &seen["would"]), (&json!("observed"), &json!(would)));
    }
    assert!(app.get("/approvals/pending").by("bob").await.ids().is_empty());
    assert!(!logs::lines_with("make observed").is_empty());
    shell(&app, "vault kv put watched pw=fake", json!({ "observe": true })).await.expect(200);
    assert!(!logs::lines_with("vault kv put watched pw=[redacted]").is_empty());
}

async fn strangers_and_bad_bodies_are_refused(framework: Framework) {
    let app = Payouts::start(framework).await;
    app.post("/gate").json("{").await.blank(401);
    let relative = shell(&app, "pwd", json!({ "workspace": "here" })).await;
    assert_eq!(relative.problem(400, "validation").json["issues"][0]["path"], "workspace");
    let twice = r#"{"tool":"bash","input":{"command":"pwd","command":"rm x"}}"#;
    app.post("/gate").by("alice").json(twice).await.problem(400, "validation");
}
