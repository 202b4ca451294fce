//! A call that never reaches its handler spends nothing.

use permdock_tests::{Framework, on_both};

use super::depot::Running;
use super::elevated::evidence;
use super::socket::LABEL;

on_both! {
    an_extractor_that_rejects_leaves_the_approval,
    an_extractor_that_rejects_leaves_the_quota,
    a_layer_gives_back_what_a_check_inside_it_refuses,
    a_layer_keeps_what_it_has_spent_on_a_handler_that_ran,
}

pub const NO_LABEL: &str = r#"{"text":1}"#;

async fn an_extractor_that_rejects_leaves_the_approval(framework: Framework) {
    let app = Running::start(framework).await;
    for path in ["/parcels/1/ship", "/unspent/1", "/layer/1/twice"] {
        let ask = app.approved(path, NO_LABEL).await;
        for _ in 0..2 {
            let answer = app.post(path).by("alice").json(NO_LABEL).resuming(&ask).await;
            assert!(matches!(answer.status, 400 | 422), "{path}: {}", answer.text);
            assert!(!app.is_spent(&ask).await, "{path}");
        }
        app.depot.change(|_| {});
    }
    assert_eq!(app.depot.seen().started, []);
}

async fn an_extractor_that_rejects_leaves_the_quota(framework: Framework) {
    let app = Running::start(framework).await;
    let weigh = |body| app.post("/parcels/1/weigh").by("alice").json(body);
    assert!(matches!(weigh(NO_LABEL).await.status, 400 | 422));
    weigh(LABEL).await.expect(200);
    weigh(LABEL).await.problem(429, "rate-limited");
}

async fn a_layer_gives_back_what_a_check_inside_it_refuses(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved("/layer/1/other", LABEL).await;
    let resume = |path| app.post(path).by("alice").json(LABEL).resuming(&ask);
    resume("/layer/1/other").await.misconfigured("check `parcel.ship` innermost");
    resume("/parcels/1/ship").await.expect(200);
    let kinds: Vec<_> =
        evidence(&app.depot).await.iter().map(|entry| entry["type"].to_string()).collect();
    let expected = ["asked", "signed", "approved", "resumed", "returned", "resumed"];
    assert_eq!(kinds, expected.map(|kind| format!("\"approval.{kind}\"")));
}

async fn a_layer_keeps_what_it_has_spent_on_a_handler_that_ran(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved("/layer/1/twice", LABEL).await;
    let resume = || app.post("/layer/1/twice").by("alice").json(LABEL).resuming(&ask);
    resume().await.expect(200);
    resume().await.not_resumed("approval-consumed");
    assert_eq!(app.depot.seen().finished, 1);
}
