//! A client cannot get a call past the policy by holding its body back while the row changes.

use permdock_tests::{Framework, on_both};

use super::depot::Running;
use super::socket::{Framing, LABEL, Sending};

on_both! {
    a_slow_body_is_decided_on_the_row_as_it_is_then,
    the_handler_gets_the_row_as_it_is_then,
    a_slow_resume_finds_its_approval_stale,
    a_call_that_has_come_to_need_approval_is_a_conflict,
    a_slow_body_behind_a_layer_is_counted_once,
    a_slow_body_behind_a_layer_does_not_outlast_its_rule,
    a_prompt_call_loads_its_row_once,
}

/// A declared input, the handler's own `Json`, and the same behind a layer.
const ROUTES: [&str; 3] = ["/parcels/1/relabel", "/parcels/1/note", "/layer/1/note"];
const FRAMINGS: [Framing; 2] = [Framing::Length, Framing::Chunked];

async fn a_slow_body_is_decided_on_the_row_as_it_is_then(framework: Framework) {
    let app = Running::start(framework).await;
    for (path, framing) in
        ROUTES.into_iter().flat_map(|path| FRAMINGS.map(|framing| (path, framing)))
    {
        app.depot.change(|parcel| parcel.owner = "alice");
        let call = Sending::held_back(&app, path, None, LABEL, framing).await;
        app.depot.change(|parcel| parcel.owner = "erin");
        call.answer().await.denied("condition");
    }
    assert_eq!(app.depot.seen().started, []);
}

async fn the_handler_gets_the_row_as_it_is_then(framework: Framework) {
    let app = Running::start(framework).await;
    for path in ROUTES {
        let call = Sending::held_back(&app, path, None, LABEL, Framing::Length).await;
        app.depot.change(|_| {});
        assert_eq!(
            call.answer().await.expect(200).text,
            app.depot.parcel().revision.to_string(),
            "{path}"
        );
    }
}

async fn a_slow_resume_finds_its_approval_stale(framework: Framework) {
    let app = Running::start(framework).await;
    for path in ["/parcels/1/ship", "/unspent/1", "/layer/1/ship"] {
        for framing in FRAMINGS {
            let ask = app.approved(path, LABEL).await;
            let call = Sending::held_back(&app, path, Some(&ask), LABEL, framing).await;
            app.depot.change(|_| {});
            call.answer().await.denied("stale-approval");
            assert!(!app.is_spent(&ask).await);
        }
    }
    assert_eq!(app.depot.seen().started, []);
}

async fn a_call_that_has_come_to_need_approval_is_a_conflict(framework: Framework) {
    let app = Running::start(framework).await;
    for (path, framing) in
        [("/parcels/1/note", Framing::Length), ("/layer/1/note", Framing::Chunked)]
    {
        app.depot.change(|parcel| parcel.value = 10);
        let call = Sending::held_back(&app, path, None, LABEL, framing).await;
        app.depot.change(|parcel| parcel.value = 5_000);
        assert_eq!(call.answer().await.blank(409).json["reason"], "row-changed");
        app.post(path).by("alice").json(LABEL).await.ask();
    }
    assert_eq!(app.depot.seen().started, []);
}

async fn a_slow_body_behind_a_layer_is_counted_once(framework: Framework) {
    let app = Running::start(framework).await;
    let call = Sending::held_back(&app, "/layer/1/weigh", None, LABEL, Framing::Chunked).await;
    call.answer().await.expect(200);
    app.post("/layer/1/weigh").by("alice").await.problem(429, "rate-limited");
}

async fn a_slow_body_behind_a_layer_does_not_outlast_its_rule(framework: Framework) {
    let app = Running::start(framework).await;
    let call = Sending::held_back(&app, "/layer/sweep", None, LABEL, Framing::Length).await;
    app.depot.clock.advance("40000d");
    call.answer().await.denied("inactive-grant");
    assert_eq!(app.depot.seen().started, []);
}

async fn a_prompt_call_loads_its_row_once(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved("/parcels/1/ship", LABEL).await;
    for path in ROUTES.into_iter().chain(["/parcels/1/ship"]) {
        let before = app.depot.seen().loads;
        Sending::whole(&app, path, Some(&ask), LABEL).await.answer().await.expect(200);
        assert_eq!(app.depot.seen().loads - before, 1, "{path}");
    }
}
