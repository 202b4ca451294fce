//! The terms of a grant reach the handler through its permit.

use permdock_core::{Actor, Membership};
use permdock_tests::wiki::Wiki;
use permdock_tests::{Answer, Framework, on_both};
use serde_json::json;

on_both! {
    obligations_and_the_quota_reach_the_handler,
    fields_confine_what_is_read_and_written,
    an_activation_yields_a_membership,
    a_bad_activation_opens_no_request,
    a_tenant_consents_to_support_access,
}

fn elevation(answer: Answer) -> Membership {
    serde_json::from_value(answer.expect(200).json["elevation"].take()).unwrap()
}

async fn obligations_and_the_quota_reach_the_handler(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let watermark = json!({ "kind": "app", "name": "watermark", "detail": 7 });
    let resets_at = wiki.clock.now().as_second() + 3600;
    let first = app.get("/pages/1/export").by("vera").await.json;
    assert_eq!(first["obligations"], json!([watermark]));
    assert_eq!(first["quota"], json!({ "remaining": 1, "resetsAt": resets_at }));
    let second = app.get("/pages/1/export").by("vera").await.json;
    assert_eq!(second["obligations"], json!([{ "kind": "near-limit" }, watermark]));
}

async fn fields_confine_what_is_read_and_written(framework: Framework) {
    let (_wiki, app) = Wiki::start(framework);
    assert_eq!(app.get("/pages/1").by("vera").await.json, json!({ "id": 1, "title": "Plans" }));
    assert_eq!(app.get("/pages/1").by("lea").await.json["budget"], 900);

    let edit = |change| app.call("PATCH", "/pages/1").by("ed").json(change);
    assert_eq!(edit(json!({ "title": "New" })).await.json["fields"], json!(["title"]));
    let refused = edit(json!({ "title": "New", "budget": 0 })).await.denied("no-grant");
    assert_eq!(refused.json["denials"][0]["detail"], json!({ "field": "budget" }));
}

async fn an_activation_yields_a_membership(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let elevate = |seconds| {
        app.post("/elevate").by("ed").json(json!({ "justification": "spam", "seconds": seconds }))
    };
    let delete = || app.call("DELETE", "/pages/1").by("ed");
    let ask = app.approved(elevate(600), &["lea"]).await;
    let summary = app.request(&ask).by("lea").await.json["summary"].take();
    assert_eq!((&summary["justification"], &summary["seconds"]), (&json!("spam"), &json!(600)));
    elevate(3600).resuming(&ask).await.expect(403);

    let membership = elevation(elevate(600).resuming(&ask).await);
    delete().await.denied("no-grant");
    wiki.join("ed", membership);
    wiki.clock.advance("599s");
    delete().await.expect(200);
    wiki.clock.advance("1s");
    delete().await.denied("expired-membership");
}

async fn a_bad_activation_opens_no_request(framework: Framework) {
    let (_wiki, app) = Wiki::start(framework);
    let elevate = |input| app.post("/elevate").by("ed").json(input);
    elevate(json!({ "justification": " " })).await.denied("reason-required");
    for (path, input) in [
        ("seconds", json!({ "justification": "spam", "seconds": 3601 })),
        ("seconds", json!({ "justification": "spam", "seconds": -1 })),
        ("tenant", json!({ "justification": "spam", "tenant": "globex" })),
    ] {
        assert_eq!(elevate(input).await.problem(400, "validation").json["issues"][0]["path"], path);
    }
    assert!(app.get("/approvals/mine").by("ed").await.ids().is_empty());
}

async fn a_tenant_consents_to_support_access(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let input = json!({ "justification": "ticket 7", "tenant": "acme" });
    let visit = || app.post("/visit").by("sam").header("x-tenant", "vendor").json(&input);
    app.post("/visit").by("lea").json(&input).await.denied("no-grant");
    let ask = visit().await.ask();
    app.approve(&ask).by("gus").header("x-tenant", "globex").await.blank(404);
    assert_eq!(app.get("/approvals/pending").by("lea").await.ids(), [&ask.id]);
    app.approve(&ask).by("lea").await.expect(200);
    wiki.join("sam", elevation(visit().resuming(&ask).await));

    app.get("/pages/1").by("sam").await.blank(404);
    wiki.sign_in("sam", |sam| sam.with_actor(Actor::new("console", "desk")).with_all_scopes());
    app.get("/pages/1").by("sam").await.expect(200);
    app.get("/pages/3").by("sam").header("x-tenant", "globex").await.blank(404);
    wiki.clock.advance("2h");
    app.get("/pages/1").by("sam").await.blank(404);
}
