//! An app that renders refusals in its own way.

use permdock_approvals::{ProblemType, Refusal, Reply, RequestHead};
use permdock_tests::{Framework, Health, on_both};
use serde_json::json;

use super::desk::Desk;

on_both!(one_hook_renders_every_refusal, the_hook_cannot_make_a_refusal_run_or_look_like_one);

/// Tells all that it is given, as a careless hook would.
fn envelope(refusal: &Refusal, request: &RequestHead) -> Option<Reply> {
    if refusal.kind() == ProblemType::Unauthenticated
        && request.header("Accept") == Some("text/html")
    {
        return Some(Reply::redirect(&format!("/login?next={}\r\nx: y", request.path())));
    }
    let body = json!({ "kind": refusal.kind(), "reasons": refusal.denials(), "text": refusal.to_string() });
    Some(Reply::json(refusal.status(), &body))
}

async fn one_hook_renders_every_refusal(framework: Framework) {
    let (desk, server) = Desk::start_with(framework, |builder| builder.on_refusal(envelope));
    let escalate = || server.post("/projects/web/tickets/1/escalate");
    for (call, status, kind) in [
        (escalate().by("vic"), 403, "denied"),
        (escalate().by("ann"), 403, "approval-required"),
        (server.post("/close").by("ann").json("{"), 400, "validation"),
        (server.post("/close").by("ann").json(json!({ "ids": [1, 2, 3, 4, 5] })), 413, "too-large"),
        (server.post("/guarded/read").by("gus"), 404, "not-found"),
        (server.post("/guarded/forget"), 500, "misconfigured"),
        (server.get("/buttons"), 401, "unauthenticated"),
    ] {
        let answer = call.await.expect(status);
        assert_eq!(
            (&answer.json["kind"], answer.header("cache-control")),
            (&json!(kind), Some("no-store"))
        );
    }
    assert_eq!(escalate().by("vic").await.json["reasons"][0]["reason"], "no-grant");
    assert_eq!(escalate().await.header("www-authenticate"), Some("Bearer"));
    let (foreign, missing) =
        (server.post("/moves/9/1").by("ann").await, server.post("/moves/77/1").by("ann").await);
    assert_eq!(foreign.expect(404).text, missing.text);
    server.raw("GET", "/approvals", &["accept: text/html"], "").await.expect(303);
    assert!(server.get("/approvals").await.expect(401).text.contains("<html"));
    // A redirect that a refused `assert` led to is no success, and so is not withheld.
    let redirected =
        server.raw("POST", "/guarded/read", &["accept: text/html"], "").await.expect(303);
    assert_eq!(redirected.header("location"), Some("/login?next=/guarded/read%0D%0Ax:%20y"));
    server.get("/approvals/pending").await.blank(401);
    desk.loader.set(Health::Down("no database"));
    assert_eq!(server.post("/moves/1/2").by("ann").await.expect(503).json["kind"], "unavailable");
}

async fn the_hook_cannot_make_a_refusal_run_or_look_like_one(framework: Framework) {
    let hook = |_: &Refusal, request: &RequestHead| match request.query() {
        "ok" => Some(Reply::json(200, &"fine")),
        "panic" => panic!("a hook with a bug"),
        _ => None,
    };
    let (desk, server) = Desk::start_with(framework, |builder| builder.on_refusal(hook));
    let call = |query| server.post(&format!("/projects/web/tickets/1/escalate?{query}")).by("vic");
    assert_eq!(call("ok").await.expect(403).json, "fine");
    call("panic").await.denied("no-grant");
    call("default").await.denied("no-grant");
    assert_eq!(desk.runs(), 0);
}
