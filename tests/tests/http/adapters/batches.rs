//! Signing several requests in one action.

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, Payouts, on_both};
use serde_json::json;

on_both! {
    each_request_has_its_own_result,
    a_bad_batch_signs_nothing,
    an_author_cannot_sign_alone_or_in_a_batch_when_another_asks,
}

async fn each_request_has_its_own_result(framework: Framework) {
    let app = Payouts::start(framework).await;
    let release = app.release(&app.payout().await).by("alice").await.ask();
    let refund = app.refund(500).by("alice").await.ask();
    let foreign = app.refund(500).by("gina").await.ask();
    let body = json!({ "ids": [release.id, foreign.id, release.id, refund.id], "note": "fine" });
    let answer = app.post("/approvals/approve").by("bob").json(&body).await.expect(200).json;

    let results = answer["results"].as_array().unwrap();
    assert_eq!(json!(Vec::from_iter(results.iter().map(|result| &result["id"]))), body["ids"]);
    assert_eq!(results[0]["request"]["status"], "pending");
    assert_eq!(results[1]["problem"]["status"], 404);
    assert_eq!(results[2]["problem"]["reason"], "approver-repeated");
    assert_eq!(results[3]["request"]["approvals"][0]["note"], "fine");
    app.refund(500).by("alice").resuming(&refund).await.expect(201);
    assert_eq!(app.request(&foreign).by("gina").await.json["approvals"], json!([]));
}

async fn a_bad_batch_signs_nothing(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    app.post("/approvals/approve").json(json!({ "ids": [ask.id] })).await.blank(401);
    for body in [
        json!({}),
        json!({ "ids": [] }),
        json!({ "ids": vec![&ask.id; 101] }),
        json!({ "ids": [ask.id, "nonsense"] }),
        json!({ "ids": [ask.id], "note": "x".repeat(2_001) }),
    ] {
        app.post("/approvals/approve").by("bob").json(body).await.problem(400, "validation");
    }
    assert_eq!(app.request(&ask).by("bob").await.json["approvals"], json!([]));
}

async fn an_author_cannot_sign_alone_or_in_a_batch_when_another_asks(framework: Framework) {
    let app = Payouts::start(framework).await;
    let new = json!({ "amount": 5000, "payee": "Initech" });
    let created = app.post("/payouts").by("erin").json(new).await.expect(201).json;
    let payout = format!("/payouts/{}", created["id"]);
    let ask = app.approved(app.release(&payout).by("alice"), &["bob"]).await;

    // Erin holds the finance role.
    app.approve(&ask).by("erin").await.problem(403, "approver-not-eligible");
    let batch = app.post("/approvals/approve").by("erin").json(json!({ "ids": [ask.id] })).await;
    assert_eq!(batch.json["results"][0]["problem"]["status"], 403);
    assert!(app.get("/approvals/pending").by("erin").await.ids().is_empty());
    app.release(&payout).by("alice").resuming(&ask).await.not_resumed("approval-pending");

    app.approve(&ask).by("carol").await.expect(200);
    app.release(&payout).by("alice").resuming(&ask).await.expect(200);
}
