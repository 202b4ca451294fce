//! What an app forgets to declare grants nothing.

use permdock_approvals::relations::Holder;
use permdock_core::Membership;
use permdock_tests::wiki::{Plan, Role, Subject, User, Wiki, page};
use permdock_tests::{Framework, on_both};
use serde_json::json;

on_both! {
    an_undeclared_tenant_field_moves_no_row,
    a_subject_without_memberships_is_no_member,
    a_renamed_field_is_covered,
    a_misspelt_relation_is_an_outage,
    only_a_call_that_says_so_yields_the_whole_row,
}

async fn an_undeclared_tenant_field_moves_no_row(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.join("ada", Membership::of("acme").roles([Role::Admin]));
    let away = r#"{"org":"globex"}"#;
    app.call("PATCH", "/pages/1").by("ada").json(away).await.denied("tenant-mismatch");
    app.post("/pages/1/fund").by("ed").json(away).await.denied("tenant-mismatch");
    assert_eq!(wiki.runs(), 0);
    app.call("PATCH", "/pages/1").by("ada").json(r#"{"org":"acme"}"#).await.expect(200);
}

async fn a_subject_without_memberships_is_no_member(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.relations.inner.relate(page::Commenter, 1, Holder::id("gus"));
    wiki.sign_in("gus", |_| {
        let (id, org) = ("gus".to_owned(), "acme".to_owned());
        Subject::new(User { id, org, staff: Vec::new(), plan: Plan::Free }).human()
    });
    app.get("/pages/1/comments").by("gus").await.blank(404);
    let ask = app.post("/pages/1/archive").by("vera").await.ask();
    assert!(app.get("/approvals/pending").by("gus").await.ids().is_empty());
    app.approve(&ask).by("gus").await.blank(404);
}

async fn a_renamed_field_is_covered(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.join("ada", Membership::of("acme").roles([Role::Admin]));
    let postpone = |name| app.call("PATCH", "/pages/1").by(name).json(r#"{"due":9}"#);
    postpone("ada").await.expect(200);
    assert_eq!(
        postpone("ed").await.denied("no-grant").json["denials"][0]["detail"]["field"],
        "due"
    );
}

async fn a_misspelt_relation_is_an_outage(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.relations.inner.insert("page", 1, "comenter", Holder::id("vera"));
    app.get("/pages/1/comments").by("vera").await.expect(503);
    app.get("/pages/2/comments").by("vera").await.expect(403);
}

async fn only_a_call_that_says_so_yields_the_whole_row(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let (some, whole) = (json!({ "id": 1, "title": "Plans" }), json!(wiki.page(1)));
    for (name, seen) in [("vera", &some), ("lea", &whole)] {
        assert_eq!(&app.get("/pages/1").by(name).await.expect(200).json, seen);
        assert_eq!(
            app.get("/pages/1/variously").by(name).await.expect(200).json,
            json!({ "borrowed": seen, "cloned": seen, "budget": 900, "whole": whole }),
        );
    }
}
