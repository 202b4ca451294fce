//! Memberships, where the caller chooses the active tenant.

use permdock_core::Membership;
use permdock_tests::wiki::{Role, Wiki};
use permdock_tests::{Framework, on_both};

on_both! {
    choosing_a_tenant_gives_only_its_membership,
    a_team_role_answers_only_its_teams_requests,
    an_expired_member_neither_resumes_nor_answers,
}

async fn choosing_a_tenant_gives_only_its_membership(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let read =
        |id: u64, tenant| app.get(&format!("/pages/{id}")).by("gus").header("x-tenant", tenant);
    read(3, "globex").await.expect(200);
    for (id, tenant) in [(1, "acme"), (1, "globex"), (3, "acme"), (9, "acme"), (1, "")] {
        read(id, tenant).await.blank(404);
    }
    app.call("PATCH", "/pages/1").by("gus").json("{").await.blank(404);
    app.get("/analytics").by("gus").await.denied("no-membership");

    wiki.join("gus", Membership::of("acme").roles([Role::Viewer]));
    let as_viewer = read(1, "acme").await.expect(200);
    assert!(as_viewer.json.get("budget").is_none(), "{}", as_viewer.text);
}

async fn a_team_role_answers_only_its_teams_requests(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    wiki.join("dee", Membership::of("acme").roles([Role::Viewer]));
    wiki.join("dee", Membership::of("acme").team("design").roles([Role::Lead]));
    let design = app.post("/pages/1/publish").by("ed").await.ask();
    let sales = app.post("/pages/2/publish").by("ed").await.ask();

    assert_eq!(app.get("/approvals/pending").by("dee").await.ids(), [&design.id]);
    app.approve(&sales).by("dee").await.ineligible("approver-not-eligible");
    assert!(app.get("/approvals/pending").by("gus").await.ids().is_empty());
    app.approve(&design).by("gus").await.blank(404);
    app.approve(&design).by("dee").await.expect(200);
    app.post("/pages/1/publish").by("ed").resuming(&design).await.expect(200);
}

async fn an_expired_member_neither_resumes_nor_answers(framework: Framework) {
    let (wiki, app) = Wiki::start(framework);
    let end = permdock_tests::after(&wiki.clock, 300);
    wiki.join("temp", Membership::of("acme").roles([Role::Editor, Role::Lead]).until(end));
    let own = app.approved(app.post("/pages/1/publish").by("temp"), &["lea"]).await;
    let eds = app.post("/pages/1/publish").by("ed").await.ask();
    wiki.clock.advance("5m");
    app.post("/pages/1/publish").by("temp").resuming(&own).await.blank(404);
    app.approve(&eds).by("temp").await.blank(404);
    assert_eq!(wiki.runs(), 0);
}
