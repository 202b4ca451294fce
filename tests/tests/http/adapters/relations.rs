//! Stored relations over HTTP.

use std::time::Duration;

use permdock_approvals::relations::Holder;
use permdock_tests::wiki::Wiki;
use permdock_tests::{Framework, Health, on_both};

on_both! {
    a_caller_without_the_relation_is_refused_before_parsing,
    a_source_outage_is_never_a_grant,
}

async fn a_caller_without_the_relation_is_refused_before_parsing(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.relations.health.set(Health::Slow);
    let comment = |body| app.post("/pages/1/comments").by("vera").json(body);
    comment("{").await.denied("no-grant");

    wiki.relations.inner.insert("page", 1, "commenter", Holder::id("vera"));
    comment("{").await.problem(400, "validation");
    comment("{}").await.expect(200);

    wiki.relations.inner.remove("page", 1, "commenter", &Holder::id("vera"));
    comment("{}").await.denied("no-grant");
    assert_eq!(wiki.runs(), 1);
}

async fn a_source_outage_is_never_a_grant(framework: Framework) {
    let wiki = Wiki::new(|builder| builder.deadline(Duration::from_millis(20)));
    let app = wiki.serve(framework);
    wiki.relations.inner.insert("page", 1, "commenter", Holder::id("vera"));
    for fault in [Health::Down("graph offline"), Health::Hanging] {
        wiki.relations.health.set(fault);
        for call in [
            app.get("/pages/1/comments"),
            app.post("/pages/1/comments").json("{}"),
            app.get("/guarded"),
        ] {
            let answer = call.by("vera").await.blank(503);
            assert!(!answer.text.contains("graph offline"), "{}", answer.text);
        }
        // An outage must not show that another tenant's row exists.
        app.get("/pages/3/comments").by("vera").await.blank(404);
    }
    assert_eq!(wiki.runs(), 0);
    app.get("/pages/1").by("vera").await.expect(200);
    wiki.relations.health.set(Health::Up);
    app.get("/pages/1/comments").by("vera").await.expect(200);
}
