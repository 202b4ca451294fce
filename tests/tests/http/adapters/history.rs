//! The auditors' list, and the order of lists.

use permdock_tests::lab::{Lab, Role, job};
use permdock_tests::{Framework, on_both};

on_both! {
    auditors_read_their_own_tenants_requests_in_any_state,
    others_are_refused_the_history,
    without_auditors_there_is_no_history,
    lists_can_start_with_the_newest,
}

async fn auditors_read_their_own_tenants_requests_in_any_state(framework: Framework) {
    let (lab, app) = Lab::start_with(framework, |builder| builder.auditors(job::List));
    app.post("/run/0").by("alice").await.ask();
    lab.clock.advance("1h");
    app.approved(app.post("/run/1").by("alice"), &["bob"]).await;
    app.reject(&app.post("/run/2").by("alice").await.ask()).by("bob").await.expect(200);
    let pending = app.post("/run/3").by("alice").await.ask();
    let foreign = app.post("/run").by("gina").await.ask();

    let page = app.get("/approvals/history").by("victor").await.expect(200).json;
    let statuses = Vec::from_iter(page["items"].as_array().unwrap().iter().map(|it| &it["status"]));
    assert_eq!(statuses, ["expired", "approved", "rejected", "pending"]);
    assert_eq!(app.get("/approvals/history").by("gina").await.ids(), [&foreign.id]);
    let across = app.get(&format!("/approvals/history?cursor={}", pending.id)).by("gina");
    across.await.problem(400, "validation");
    app.approve(&pending).by("victor").await.ineligible("approver-not-eligible");
}

async fn others_are_refused_the_history(framework: Framework) {
    let (lab, app) = Lab::start_with(framework, |builder| builder.auditors(job::Purge));
    lab.set_user("otto", "acme", &[Role::Clerk]);
    app.get("/approvals/history").by("otto").await.expect(200);
    app.get("/approvals/history").await.blank(401);
    for user in ["bob", "reader-agent", "idle-agent"] {
        let refused = app.get("/approvals/history").by(user).await.problem(403, "denied");
        assert_eq!(refused.json["permission"], "job.purge");
    }

    let (_, app) = Lab::start_with(framework, |builder| builder.auditors(job::Run));
    app.get("/approvals/history").by("alice").await.denied("approval");
}

async fn without_auditors_there_is_no_history(framework: Framework) {
    let (_, app) = Lab::start(framework);
    app.get("/approvals/history").by("bob").await.blank(404);
}

async fn lists_can_start_with_the_newest(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |builder| builder.auditors(job::List));
    let mut asked = Vec::new();
    for queue in 0..5 {
        asked.insert(0, app.post(&format!("/run/{queue}")).by("alice").await.ask().id);
    }
    for (list, user) in [("pending", "bob"), ("mine", "alice"), ("history", "victor")] {
        let page = |query: &str| app.get(&format!("/approvals/{list}?{query}")).by(user);
        let first = page("order=newest&limit=3").await;
        let cursor = first.json["next"].as_str().unwrap();
        let second = page(&format!("order=newest&limit=3&cursor={cursor}")).await;
        assert_eq!([first.ids(), second.ids()].concat(), asked);
        assert_eq!(second.json.get("next"), None);
        assert_eq!(page("order=oldest").await.ids()[0], asked[4]);
        let refused = page("order=best").await.problem(400, "validation");
        assert_eq!(refused.json["issues"][0]["path"], "order");
    }
}
