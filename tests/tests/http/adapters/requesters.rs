//! What a requester can still do while the relation source is down.

use permdock_tests::wiki::Wiki;
use permdock_tests::{Framework, Health, on_both};

on_both!(a_request_with_relation_approvers_is_read_and_cancelled);

async fn a_request_with_relation_approvers_is_read_and_cancelled(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    app.post("/pages/1/archive").by("vera").await.ask();
    let ask = app.post("/pages/1/archive").by("ed").await.ask();
    wiki.relations.health.set(Health::Down("no route"));

    app.request(&ask).by("ed").await.expect(200);
    assert_eq!(app.get("/approvals/mine").by("ed").await.ids(), [&ask.id]);
    let page = app.get(&format!("/approvals?request={}", ask.id)).by("ed").await.expect(200);
    assert!(page.text.contains(&format!("{}/cancel", ask.id)), "{}", page.text);
    app.request(&ask).by("lea").await.blank(503);
    app.approve(&ask).by("ed").await.blank(503);
    let cancel = app.post(&format!("/approvals/{}/cancel", ask.id)).by("ed");
    assert_eq!(cancel.await.expect(200).json["status"], "cancelled");
}
