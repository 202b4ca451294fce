//! Cancelling a request, and asking again.

use permdock_tests::lab::Lab;
use permdock_tests::{Ask, Call, Framework, Payouts, Server, on_both};
use serde_json::json;

on_both! {
    a_cancelled_request_never_runs,
    only_the_requester_cancels_or_repeats,
    a_repeat_runs_once_more,
    a_repeat_counts_toward_the_cap,
    another_site_cannot_cancel_repeat_or_sign_many,
}

fn cancel(app: &Server, ask: &Ask) -> Call {
    app.post(&format!("/approvals/{}/cancel", ask.id))
}

fn repeat(app: &Server, ask: &Ask) -> Call {
    app.post(&format!("/approvals/{}/repeat", ask.id))
}

async fn a_cancelled_request_never_runs(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    for signers in [&[][..], &["bob"]] {
        let ask = app.approved(app.post("/run").by("alice"), signers).await;
        let cancelled = cancel(&app, &ask).by("alice").await.expect(200).json;
        assert_eq!([&cancelled["status"], &cancelled["resolvedBy"]], ["cancelled", "alice"]);
        let resume = app.post("/run").by("alice").resuming(&ask).await;
        assert_eq!(resume.not_resumed("approval-cancelled").json["approval"]["id"], ask.id);
        for call in [
            app.approve(&ask).by("bob"),
            cancel(&app, &ask).by("alice"),
            repeat(&app, &ask).by("alice"),
        ] {
            assert_eq!(call.await.blank(409).json["reason"], "approval-cancelled");
        }
        assert!(app.get("/approvals/pending").by("bob").await.ids().is_empty());
    }
    assert_eq!(lab.runs(), 0);
}

async fn only_the_requester_cancels_or_repeats(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    for route in [cancel, repeat] {
        route(&app, &ask).await.blank(401);
        route(&app, &ask).by("bob").await.blank(403);
        for stranger in ["victor", "gina", "idle-agent"] {
            route(&app, &ask).by(stranger).await.blank(404);
        }
        for id in ["nonsense".to_owned(), uuid::Uuid::new_v4().to_string()] {
            route(&app, &Ask { id, ..ask.clone() }).by("alice").await.blank(404);
        }
    }
    assert_eq!(repeat(&app, &ask).by("alice").await.blank(409).json["reason"], "approval-pending");
}

async fn a_repeat_runs_once_more(framework: Framework) {
    let app = Payouts::start(framework).await;
    let refund = || app.refund(500).by("alice");
    let ask = app.approved(refund(), &["bob"]).await;
    refund().resuming(&ask).await.expect(201);
    assert_eq!(cancel(&app, &ask).by("alice").await.blank(409).json["reason"], "approval-consumed");

    let new = repeat(&app, &ask).by("alice").await.expect(201).json;
    assert_eq!([&new["token"], &new["repeats"], &new["status"]], [&ask.token, &ask.id, "pending"]);
    assert_eq!(new["approvals"], json!([]));
    assert_eq!(repeat(&app, &ask).by("alice").await.blank(409).json["reason"], "approval-repeated");
    refund().resuming(&ask).await.not_resumed("approval-pending");

    let again = app.approved(refund(), &["bob"]).await;
    assert_eq!(new["id"], again.id);
    refund().resuming(&again).await.expect(201);
    refund().resuming(&again).await.not_resumed("approval-consumed");
    repeat(&app, &ask).by("alice").await.blank(409);
    assert_eq!(app.refunds_paid().await, 2);
}

async fn a_repeat_counts_toward_the_cap(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |builder| builder.max_pending(1));
    let rejected = app.post("/run/1").by("alice").await.ask();
    app.reject(&rejected).by("bob").await.expect(200);
    let pending = app.post("/run/2").by("alice").await.ask();
    repeat(&app, &rejected).by("alice").await.problem(429, "rate-limited");
    cancel(&app, &pending).by("alice").await.expect(200);
    repeat(&app, &rejected).by("alice").await.expect(201);
}

async fn another_site_cannot_cancel_repeat_or_sign_many(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let rejected = app.post("/run/1").by("alice").await.ask();
    app.reject(&rejected).by("bob").await.expect(200);
    let pending = app.post("/run/2").by("alice").await.ask();
    let before = app.get("/approvals/mine").by("alice").await;
    for (name, value) in [("sec-fetch-site", "cross-site"), ("origin", "https://other.example")] {
        for call in [
            cancel(&app, &pending).by("alice"),
            repeat(&app, &rejected).by("alice"),
            app.post("/approvals/approve").by("bob").json(json!({ "ids": [pending.id] })),
        ] {
            call.header(name, value).await.blank(403);
        }
    }
    assert_eq!(app.get("/approvals/mine").by("alice").await, before);
}
