//! Asking, and resuming with `PermDock-Approval`.

use permdock_tests::lab::{Lab, Role};
use permdock_tests::{Ask, Framework, Payouts, on_both};
use serde_json::json;

on_both! {
    a_release_is_asked_approved_and_resumed,
    a_refund_runs_once,
    a_rejection_stands_until_it_expires,
    an_approval_expires_unused,
    a_token_that_nobody_asked_for_is_not_found,
    a_wrong_resume_leaves_the_approval_unspent,
    a_revoked_role_leaves_the_approval_unspent,
    a_new_revision_makes_the_approval_stale,
    a_changed_shown_field_makes_the_approval_stale,
    the_header_is_ignored_where_no_approval_is_needed,
    the_handler_gets_the_row_and_the_request,
    pending_requests_are_capped,
}

async fn a_release_is_asked_approved_and_resumed(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let release = || app.release(&payout).by("alice");

    let first = release().await;
    let (body, ask) = (first.json.clone(), first.ask());
    assert_eq!((&body["permission"], &body["reason"]), (&json!("payout.release"), &json!("human")));
    let expected =
        json!({ "id": ask.id, "status": "pending", "expiresAt": "2030-01-01T00:30:00Z" });
    assert_eq!(body["approval"], expected);
    assert!(body["detail"].as_str().unwrap().contains("PermDock-Approval"), "{body}");
    assert_eq!(release().await.ask(), ask);

    for approver in ["bob", "carol"] {
        let early = release().resuming(&ask).await.not_resumed("approval-pending");
        assert_eq!(early.json["approval"], json!({ "id": ask.id }));
        app.approve(&ask).by(approver).await.expect(200);
    }
    let without_header = release().await;
    assert_eq!(without_header.json["approval"]["status"], "approved");
    assert_eq!(without_header.ask(), ask);

    let released = release().resuming(&ask).await.expect(200).json;
    assert_eq!((&released["released"], &released["revision"]), (&json!(true), &json!(2)));
    release().resuming(&ask).await.denied("deny");
}

async fn a_refund_runs_once(framework: Framework) {
    let app = Payouts::start(framework).await;
    let refund = || app.refund(250).by("alice");
    let ask = app.approved(refund(), &["victor"]).await;
    refund().resuming(&ask).await.expect(201);
    for retry in [refund().resuming(&ask), refund()] {
        assert_eq!(retry.await.not_resumed("approval-consumed").json["approval"]["id"], ask.id);
    }
    assert_eq!(app.request(&ask).by("alice").await.json["consumedAt"], "2030-01-01T00:00:00Z");

    app.clock.advance("1h");
    refund().resuming(&ask).await.not_resumed("approval-consumed");
    assert_ne!(refund().await.ask().id, ask.id);
    assert_eq!(app.refunds_paid().await, 1);
}

async fn a_rejection_stands_until_it_expires(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let run = || app.post("/run").by("alice");
    let ask = run().await.ask();
    app.reject(&ask).by("bob").await.expect(200);
    for retry in [run().resuming(&ask), run()] {
        assert_eq!(retry.await.not_resumed("approval-rejected").json["approval"]["id"], ask.id);
    }
    lab.clock.advance("1h");
    assert_ne!(run().await.ask().id, ask.id);
    assert_eq!(lab.runs(), 0);
}

async fn an_approval_expires_unused(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let run = |queue| app.post(&format!("/run/{queue}")).by("alice");
    let used = app.approved(run("a"), &["bob"]).await;
    let unused = app.approved(run("b"), &["bob"]).await;
    lab.clock.advance("59m 59s");
    run("a").resuming(&used).await.expect(200);
    lab.clock.advance("1s");
    let late = run("b").resuming(&unused).await.not_resumed("approval-expired");
    assert_eq!(late.json["approval"]["id"], unused.id);
    assert_eq!(lab.runs(), 1);
}

async fn a_token_that_nobody_asked_for_is_not_found(framework: Framework) {
    let ((_, elsewhere), (_, app)) = (Lab::start(framework), Lab::start(framework));
    let ask = elsewhere.post("/run").by("alice").await.ask();
    let answer =
        app.post("/run").by("alice").resuming(&ask).await.not_resumed("approval-not-found");
    assert_eq!(answer.json.get("approval"), None);
    assert!(app.get("/approvals/mine").by("alice").await.ids().is_empty());
}

async fn a_wrong_resume_leaves_the_approval_unspent(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;
    let invented = Ask { token: format!("pd1.{}", "A".repeat(43)), ..ask.clone() };
    let unknown = app.refund(250).by("alice").resuming(&invented).await;
    let unknown = unknown.not_resumed("approval-mismatch");
    assert_eq!(unknown.json.get("approval"), None);

    // A real token for another call is answered exactly as one that does not exist.
    for (amount, user) in [(5000, "alice"), (250, "erin"), (250, "gina"), (250, "alice-agent")] {
        assert_eq!(app.refund(amount).by(user).resuming(&ask).await, unknown, "{user}");
    }
    app.refund(250).resuming(&ask).await.blank(401);
    assert_eq!(app.refunds_paid().await, 0);
    app.refund(250).by("alice").resuming(&ask).await.expect(201);
}

async fn a_revoked_role_leaves_the_approval_unspent(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let ask = app.approved(app.post("/run").by("alice"), &["bob"]).await;
    lab.set_user("alice", "acme", &[Role::Viewer]);
    app.post("/run").by("alice").resuming(&ask).await.denied("no-grant");
    lab.set_user("alice", "acme", &[Role::Clerk]);
    app.post("/run").by("alice").resuming(&ask).await.expect(200);
    assert_eq!(lab.runs(), 1);
}

async fn a_new_revision_makes_the_approval_stale(framework: Framework) {
    let app = Payouts::start(framework).await;
    let (payout, other) = (app.payout().await, app.payout().await);
    let ask = app.approved(app.release(&payout).by("alice"), &["bob", "carol"]).await;
    app.release(&other).by("alice").resuming(&ask).await.not_resumed("approval-mismatch");

    // The amount stays, so only the version differs.
    app.call("PATCH", &payout).by("alice").json(r#"{"amount":5000}"#).await.expect(200);
    app.release(&payout).by("alice").resuming(&ask).await.denied("stale-approval");
    app.release(&payout).by("erin").resuming(&ask).await.not_resumed("approval-mismatch");
    assert_ne!(app.release(&payout).by("alice").await.ask().token, ask.token);
}

async fn a_changed_shown_field_makes_the_approval_stale(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let publish = || app.post("/docs/1/publish").by("alice");
    let ask = app.approved(publish(), &["bob"]).await;
    lab.set_doc("1", "acme", 9000);
    publish().resuming(&ask).await.denied("stale-approval");
    assert_eq!(lab.runs(), 0);
    lab.set_doc("1", "acme", 10);
    publish().resuming(&ask).await.expect(200);
}

async fn the_header_is_ignored_where_no_approval_is_needed(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;
    app.refund(5).by("alice").header("permdock-approval", "nonsense").await.expect(201);
    app.refund(5).by("alice").resuming(&ask).await.expect(201);
    app.refund(250).by("alice").resuming(&ask).await.expect(201);
}

async fn the_handler_gets_the_row_and_the_request(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let ask = app.approved(app.post("/docs/2/publish").by("alice"), &["bob"]).await;
    let answer = app.post("/docs/2/publish").by("alice").resuming(&ask).await;
    assert_eq!(answer.text, format!("doc 2 at 10 under {}", ask.id));
    assert_eq!(lab.loads(), 2, "once to ask and once to resume");
}

async fn pending_requests_are_capped(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |builder| builder.max_pending(2));
    let run = |queue| app.post(&format!("/run/{queue}"));
    let first = run("a").by("alice").await.ask();
    run("b").by("alice").await.ask();
    let over = run("c").by("alice").await.problem(429, "rate-limited");
    assert!(over.header("retry-after").unwrap().parse::<u32>().unwrap() > 0);

    assert_eq!(run("a").by("alice").await.ask(), first);
    run("c").by("gina").await.ask();
    app.reject(&first).by("bob").await.expect(200);
    run("c").by("alice").await.ask();
}
