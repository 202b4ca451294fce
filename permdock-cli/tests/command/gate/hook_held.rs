//! The hook with a server.

use std::process::Stdio;
use std::time::Duration;

use permdock_tests::{Framework, Payouts, on_both};
use serde_json::json;

use crate::gate::mock::{ID, Mock, Reply, granted, held, problem, reply};
use crate::gate::user::{Ended, User, answer, decides, pending, request};

/// Holds for a second.
const BRIEFLY: [&str; 2] = ["--hook-timeout", "3"];

on_both!(
    an_ask_is_held_until_someone_answers,
    a_retry_resumes_and_a_later_one_repeats,
    an_approval_binds_the_content_of_a_file,
    approvers_see_what_is_written,
    the_server_can_only_tighten_an_ask,
);

fn agent(origin: String) -> User {
    let agent = User::at(origin, "alice-agent");
    agent.write("rules.toml", "allow = ['bash(npm test)']\ndeny = ['bash(ls:*)']");
    agent
}

async fn next_request(app: &Payouts) -> String {
    loop {
        if let Some(id) = pending(app).await.pop() {
            return id;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

async fn an_ask_is_held_until_someone_answers(framework: Framework) {
    let app = Payouts::start(framework).await;
    let agent = agent(app.origin());
    let hook = |command| agent.hook(&[], agent.event("Bash", json!({ "command": command })));
    let approved = hook("make test");
    answer(&app, &next_request(&app).await, "approve").await;
    decides(approved, "allow");

    let rejected = hook("make deploy");
    answer(&app, &next_request(&app).await, "reject").await;
    assert!(decides(rejected, "deny").contains("rejected by bob: as agreed"));
    assert!(decides(hook("make deploy"), "deny").contains("rejected by bob: as agreed"));
    assert!(pending(&app).await.is_empty());
}

async fn a_retry_resumes_and_a_later_one_repeats(framework: Framework) {
    let app = Payouts::start(framework).await;
    let agent = agent(app.origin());
    let attempt = |number: u32| {
        let input =
            json!({ "command": "make", "description": format!("try {number}"), "timeout": number });
        let mut event = agent.event("Bash", input);
        (event["tool_use_id"], event["session_id"]) = (json!(number), json!(number));
        event
    };
    let reason = decides(agent.hook(&BRIEFLY, attempt(1)), "deny");
    let id = next_request(&app).await;
    let token = request(&app, &id).await["token"].take();
    assert!(reason.contains(&id) && reason.contains(token.as_str().unwrap()), "{reason}");
    answer(&app, &id, "approve").await;
    decides(agent.hook(&[], attempt(2)), "allow");

    let again = agent.hook(&[], attempt(3));
    let repeat = next_request(&app).await;
    assert_eq!(request(&app, &repeat).await["repeats"], id);
    answer(&app, &repeat, "approve").await;
    decides(again, "allow");
}

async fn an_approval_binds_the_content_of_a_file(framework: Framework) {
    let app = Payouts::start(framework).await;
    let agent = agent(app.origin());
    let write = |content| agent.event("Write", json!({ "file_path": "a.txt", "content": content }));
    decides(agent.hook(&BRIEFLY, write("approved")), "deny");
    answer(&app, &next_request(&app).await, "approve").await;
    decides(agent.hook(&BRIEFLY, write("swapped")), "deny");
    decides(agent.hook(&[], write("approved")), "allow");
}

async fn approvers_see_what_is_written(framework: Framework) {
    let app = Payouts::start(framework).await;
    let agent = agent(app.origin());
    let edit = json!({ "file_path": "a", "old_string": "b", "new_string": "c" });
    let edits = json!({ "file_path": "a", "edits": [{ "old_string": "d", "new_string": "e" }] });
    for (tool, input, ending) in [
        (
            "Write",
            json!({ "file_path": ".env", "content": "A=1\nPW=fake" }),
            "┆ A=1\n┆ PW=[redacted]",
        ),
        ("Edit", edit, "- b\n+ c"),
        ("MultiEdit", edits, "- d\n+ e"),
        ("NotebookEdit", json!({ "notebook_path": "a", "new_source": "f\ng" }), "┆ f\n┆ g"),
    ] {
        let hook = agent.hook(&[], agent.event(tool, input));
        let id = next_request(&app).await;
        let summary = request(&app, &id).await["summary"]["summary"].take();
        assert!(summary.as_str().unwrap().ends_with(ending), "{summary}");
        answer(&app, &id, "approve").await;
        decides(hook, "allow");
    }
}

async fn the_server_can_only_tighten_an_ask(framework: Framework) {
    let app = Payouts::start(framework).await;
    let agent = agent(app.origin());
    let bash = |command| agent.event("Bash", json!({ "command": command }));
    decides(agent.hook(&[], bash("rm x")), "deny");
    assert!(pending(&app).await.is_empty());

    // The server would allow this one.
    let asked = agent.hook(&[], bash("echo hello"));
    let id = next_request(&app).await;
    let reason = request(&app, &id).await["summary"]["reason"].to_string();
    assert!(reason.contains("the client says: the mode is `default`"), "{reason}");
    answer(&app, &id, "approve").await;
    decides(asked, "allow");
}

#[test]
fn only_an_ask_reaches_the_server() {
    let mock = Mock::answering([granted()]);
    let agent = agent(mock.origin());
    decides(agent.hook(&[], agent.event("Bash", json!({ "command": "ls" }))), "deny");
    decides(agent.hook(&[], agent.event("Bash", json!({ "command": "npm test" }))), "allow");
    decides(agent.hook(&[], agent.event("ToolSearch", json!({ "query": "a" }))), "allow");
    assert!(mock.heard().is_empty());
}

#[test]
fn a_server_that_fails_or_stalls_denies() {
    for (script, cause) in [
        (vec![problem(503)], "unavailable"),
        (vec![problem(401)], "PERMDOCK_TOKEN"),
        (vec![reply(200, "<html>")], "not PermDock's"),
        (vec![Reply::Silence], "in time"),
        (vec![held("pending"), Reply::Silence], ID),
    ] {
        let agent = agent(Mock::answering(script).origin());
        let hook = agent.hook(&BRIEFLY, agent.event("Bash", json!({ "command": "make" })));
        let reason = decides(hook, "deny");
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn an_input_that_never_ends_blocks() {
    let agent = agent(Mock::answering([granted()]).origin());
    let mut command = agent.command(&["hook", "pre-tool-use", "--rules", "rules.toml"]);
    let mut hook = command.args(BRIEFLY).stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    Ended::from(hook).stops(2, "ran out of time");
}
