//! What a protected route answers, short of approvals.

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, Health, Payouts, on_both};
use serde_json::json;

on_both! {
    the_payouts_routes_succeed,
    nobody_gets_a_challenge_and_loads_no_row,
    the_challenge_is_configurable,
    missing_unparsable_and_foreign_rows_look_alike,
    a_denial_gives_reasons_and_alternatives,
    a_named_deny_says_its_name,
    an_undelegated_scope_gets_the_oauth_challenge,
    anyone_crosses_sign_in_and_tenants,
    nobody_cannot_ask_for_approval,
    a_denial_comes_before_the_body_is_parsed,
    head_is_decided_like_get,
}

async fn the_payouts_routes_succeed(framework: Framework) {
    let app = Payouts::start(framework).await;
    app.get("/health").await.expect(200);
    let payout = app.payout().await;
    let changed = app.call("PATCH", &payout).by("alice").json(json!({ "amount": i64::MAX })).await;
    let expected = json!({
        "id": 1, "org": "acme", "author": "alice", "amount": i64::MAX, "payee": "Initech",
        "frozen": false, "released": false, "revision": 2,
    });
    assert_eq!(changed.expect(200).json, expected);
    assert_eq!(app.get(&payout).by("victor").await.expect(200).json, expected);
    assert_eq!(app.get("/payouts").by("victor").await.expect(200).json, json!([expected]));
    assert_eq!(app.get("/payouts").by("gina").await.expect(200).json, json!([]));
    app.refund(100).by("alice").await.expect(201);
}

async fn nobody_gets_a_challenge_and_loads_no_row(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    for call in [
        app.get("/docs/1"),
        app.get("/docs/missing"),
        app.get("/docs/1").by("stranger"),
        app.get("/jobs"),
        app.post("/orders").json("{"),
    ] {
        let answer = call.await.blank(401);
        assert_eq!(answer.header("www-authenticate"), Some("Bearer"));
        assert_eq!(answer.json.get("denials"), None);
    }
    assert_eq!((lab.loads(), lab.runs()), (0, 0));
}

async fn the_challenge_is_configurable(framework: Framework) {
    let challenge = "Basic realm=\"lab\"";
    let (_, app) = Lab::start_with(framework, |builder| builder.challenge(challenge));
    for path in ["/jobs", "/approvals/pending"] {
        assert_eq!(app.get(path).await.blank(401).header("www-authenticate"), Some(challenge));
    }
}

async fn missing_unparsable_and_foreign_rows_look_alike(framework: Framework) {
    let app = Payouts::start(framework).await;
    let foreign = app.payout().await;
    let mut bodies = Vec::new();
    for call in [
        app.get("/payouts/999"),
        app.get("/payouts/abc"),
        app.get("/payouts/99999999999999999999"),
        app.get("/payouts/%FF"),
        app.get(&foreign),
        app.release(&foreign),
        app.call("PATCH", &foreign).json("{"),
    ] {
        let mut body = call.by("gina").await.blank(404).json;
        body["instance"].take();
        bodies.push(body);
    }
    bodies.dedup();
    assert_eq!(bodies.len(), 1, "{bodies:?}");
}

async fn a_denial_gives_reasons_and_alternatives(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let body = app.release(&payout).by("victor").await.denied("no-grant").json;
    assert_eq!(body["permission"], "payout.release");
    assert_eq!(body["scope"], "payout:release");
    assert_eq!(body["resource"]["type"], "payout");
    assert_eq!(body["denials"], json!([{ "role": "viewer", "reason": "no-grant" }]));
    assert_eq!(body["alternatives"], json!(["payout.read", "payout.list"]));
    app.call("PATCH", &payout).by("erin").json(r#"{"amount":1}"#).await.denied("condition");
}

async fn a_named_deny_says_its_name(framework: Framework) {
    let app = Payouts::start(framework).await;
    let frozen = json!({ "amount": 1, "payee": "Initech", "frozen": true });
    app.post("/payouts").by("alice").json(frozen).await.expect(201);
    let body = app.release("/payouts/1").by("alice").await.denied("deny").json;
    assert_eq!(body["denials"][0]["detail"], json!({ "name": "frozen" }));
    assert!(app.get("/approvals/mine").by("alice").await.ids().is_empty());
}

async fn an_undelegated_scope_gets_the_oauth_challenge(framework: Framework) {
    let (_, app) = Lab::start(framework);
    app.get("/jobs").by("reader-agent").await.expect(200);
    for (agent, reason) in [("reader-agent", "not-delegated"), ("idle-agent", "no-delegation")] {
        let answer = app.post("/drafts").by(agent).json("{").await.denied(reason);
        let challenge = r#"Bearer error="insufficient_scope", scope="job:draft""#;
        assert_eq!(answer.header("www-authenticate"), Some(challenge));
    }
}

async fn anyone_crosses_sign_in_and_tenants(framework: Framework) {
    let (_, app) = Lab::start(framework);
    app.get("/docs/open/preview").await.expect(200);
    app.get("/docs/open/preview").by("gina").await.expect(200);
    for hidden in ["/docs/1/preview", "/docs/missing/preview"] {
        app.get(hidden).await.blank(401);
        app.get(hidden).by("gina").await.blank(404);
    }
}

async fn nobody_cannot_ask_for_approval(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    app.post("/suggestions").await.blank(401);
    app.post("/suggestions").by("victor").await.ask();
    assert_eq!(lab.runs(), 0);
}

async fn a_denial_comes_before_the_body_is_parsed(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    lab.authentication.set(Health::Slow);
    for path in ["/import", "/drafts", "/orders"] {
        app.post(path).by("victor").json("{").await.denied("no-grant");
        app.post(path).by("victor").body("no content type").await.denied("no-grant");
        app.post(path).by("alice").json("{").await.expect(400);
    }
    assert_eq!(lab.runs(), 0);
}

async fn head_is_decided_like_get(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let head = |path| app.call("HEAD", path);
    head("/docs/1").by("victor").await.expect(200);
    head("/docs/1").by("gina").await.expect(404);
    head("/docs/1").await.expect(401);

    head("/run").by("alice").await.expect(403);
    assert!(app.get("/approvals/mine").by("alice").await.ids().is_empty());
    let ask = app.approved(app.get("/run").by("alice"), &["bob"]).await;
    head("/run").by("alice").resuming(&ask).await.expect(403);
    app.get("/run").by("alice").resuming(&ask).await.expect(200);
    assert_eq!(lab.runs(), 2);
}
