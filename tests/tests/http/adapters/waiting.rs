//! How a requester learns of a verdict, and an approver of a request.

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, on_both};
use serde_json::json;

on_both! {
    a_held_read_returns_the_verdict,
    a_wait_that_cannot_be_served_is_refused_at_once,
    following_a_link_changes_nothing,
    a_link_opens_the_inbox,
}

const ORIGIN: &str = "https://app.example";

async fn a_held_read_returns_the_verdict(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    let held = app.get(&format!("/approvals/{}?wait=900", ask.id)).by("alice");
    let held = tokio::spawn(held.into_future());
    assert_eq!(app.request(&ask).by("alice").await.json["status"], "pending");
    app.approve(&ask).by("bob").await.expect(200);
    assert_eq!(held.await.unwrap().expect(200).json["status"], "approved");
}

async fn a_wait_that_cannot_be_served_is_refused_at_once(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    let wait = |seconds| app.get(&format!("/approvals/{}?wait={seconds}", ask.id));
    for bad in ["", "soon", "1.5", "5s", "1e3"] {
        let refused = wait(bad).by("alice").await.problem(400, "validation");
        assert_eq!(refused.json["issues"][0]["path"], "wait");
    }
    wait("900").await.blank(401);
    wait("900").by("gina").await.blank(404);
}

async fn following_a_link_changes_nothing(framework: Framework) {
    let (_, app) = Lab::start(framework);
    assert_eq!(app.post("/run").by("alice").await.json["approval"].get("at"), None);

    let (_, app) = Lab::start_with(framework, |it| it.inbox_url(format!("{ORIGIN}/approvals")));
    let ask = app.post("/run").by("alice").await.ask();
    let link = format!("/approvals?request={}", ask.id);
    let retried = app.post("/run").by("alice").await;
    assert_eq!(retried.json["approval"]["at"], format!("{ORIGIN}{link}"));
    app.get(&link).by("bob").await;
    assert!(app.get(&format!("/approvals/{}/approve", ask.id)).by("bob").await.status >= 400);
    assert_eq!(app.request(&ask).by("bob").await.json["approvals"], json!([]));
}

async fn a_link_opens_the_inbox(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |it| it.inbox_url(format!("{ORIGIN}/approvals")));
    let asked = app.post("/run").by("alice").await;
    let link = asked.json["approval"]["at"].as_str().unwrap().strip_prefix(ORIGIN).unwrap();
    let page = app.get(link).by("bob").header("sec-fetch-site", "cross-site").await.expect(200);
    assert!(page.header("content-type").unwrap().starts_with("text/html"));
    assert!(page.text.contains(&asked.ask().id));
}
