//! Quotas over HTTP.

use std::time::Duration;

use permdock_tests::wiki::Wiki;
use permdock_tests::{Framework, Health, on_both};

on_both! {
    a_spent_quota_says_when_to_come_back,
    head_spends_no_quota,
    a_quota_checked_twice_is_spent_once,
    anonymous_callers_share_a_quota,
    a_quota_store_outage_is_named,
    an_approval_outlasts_a_refusal_for_quota,
}

async fn a_spent_quota_says_when_to_come_back(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let export = || app.get("/pages/1/export").by("vera");
    export().await.expect(200);
    export().await.expect(200);
    wiki.clock.advance("50m");
    let answer = export().await.problem(429, "rate-limited");
    assert_eq!(answer.header("retry-after"), Some("600"));
    assert_eq!(answer.header("ratelimit"), Some(r#""page.export";r=0;t=600"#));
    assert_eq!(answer.header("ratelimit-policy"), Some(r#""page.export";q=2;w=3600"#));
    assert_eq!(answer.json["denials"][0]["reason"], "limit");
    assert_eq!(wiki.runs(), 2);

    wiki.clock.advance("599s");
    assert_eq!(export().await.expect(429).header("retry-after"), Some("1"));
    wiki.clock.advance("1s");
    export().await.expect(200);
}

async fn head_spends_no_quota(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    for path in ["/pages/1/export", "/guarded/1/export", "/twice/1/export"] {
        app.call("HEAD", path).by("vera").await.expect(403);
    }
    assert_eq!(wiki.runs(), 0);
    assert_eq!(app.get("/pages/1/export").by("vera").await.json["quota"]["remaining"], 1);
}

async fn a_quota_checked_twice_is_spent_once(framework: Framework) {
    let (_wiki, app) = Wiki::start(framework);
    for remaining in [1, 0] {
        let answer = app.get("/twice/1/export").by("vera").await.expect(200);
        assert_eq!(answer.json["quota"]["remaining"], remaining);
    }
    app.get("/twice/1/export").by("vera").await.problem(429, "rate-limited");
}

async fn anonymous_callers_share_a_quota(framework: Framework) {
    let (_wiki, app) = Wiki::start(framework);
    app.get("/ping").await.expect(200);
    app.get("/ping").await.problem(429, "rate-limited");
    app.get("/ping").by("vera").await.expect(200);
}

async fn a_quota_store_outage_is_named(framework: Framework) {
    let wiki = Wiki::new(|builder| builder.deadline(Duration::from_millis(20)));
    let app = wiki.serve(framework);
    for side in [&wiki.store.reads, &wiki.store.writes] {
        for fault in [Health::Down("counters lost"), Health::Hanging] {
            side.set(fault);
            for path in ["/pages/1/export", "/guarded/1/export"] {
                let answer = app.get(path).by("vera").await.problem(503, "limit-unavailable");
                assert!(!answer.text.contains("counters lost"), "{}", answer.text);
            }
            app.post("/pages/1/print").by("vera").await.denied("no-grant");
        }
        side.set(Health::Up);
    }
    assert_eq!(wiki.runs(), 0);
    assert_eq!(app.get("/pages/1/export").by("vera").await.json["quota"]["remaining"], 1);
}

async fn an_approval_outlasts_a_refusal_for_quota(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let print = |id: u64| app.post(&format!("/pages/{id}/print")).by("ed");
    let (first, second) =
        (app.approved(print(1), &["lea"]).await, app.approved(print(2), &["lea"]).await);
    print(1).resuming(&first).await.expect(200);
    print(2).resuming(&second).await.problem(429, "rate-limited");
    wiki.clock.advance("10m");
    print(2).resuming(&second).await.expect(200);
    assert_eq!(wiki.runs(), 2);
}
