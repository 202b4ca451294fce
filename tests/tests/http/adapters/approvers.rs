//! The approver routes.

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, Payouts, on_both};
use serde_json::json;

on_both! {
    every_route_needs_a_subject,
    a_request_has_the_documented_members,
    an_agents_request_needs_two_other_people,
    only_requester_and_approvers_see_a_request,
    one_rejection_ends_a_request,
    an_escalation_opens_on_time,
    a_late_click_does_not_answer_the_next_request,
    lists_are_paged_oldest_first,
    another_site_cannot_cast_a_verdict,
    hostile_text_stays_text,
}

async fn every_route_needs_a_subject(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    for call in [
        app.get("/approvals/pending"),
        app.get("/approvals/mine?limit=x"),
        app.request(&ask),
        app.approve(&ask),
        app.reject(&ask).json("{"),
    ] {
        assert_eq!(call.await.blank(401).header("www-authenticate"), Some("Bearer"));
    }
}

async fn a_request_has_the_documented_members(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.release(&app.payout().await).by("alice").await.ask();
    app.approve(&ask).by("bob").await.expect(200);
    app.clock.advance("1m");
    let answer = app.approve(&ask).by("carol").json(r#"{"note":"checked"}"#).await.expect(200);
    assert_eq!(answer.header("content-type"), Some("application/json"));
    assert_eq!(answer.header("cache-control"), Some("no-store"));
    assert_eq!(app.request(&ask).by("alice").await.json, answer.json);

    let mut request = answer.json;
    let members = request.as_object_mut().unwrap();
    assert!(members.remove("approvers").unwrap().to_string().contains("finance"));
    assert!(members.remove("detail").unwrap().as_str().unwrap().starts_with("alice asks"));
    let expected = json!({
        "v": 1, "id": ask.id, "token": ask.token,
        "permission": "payout.release", "scope": "payout:release", "tenant": "acme",
        "resource": { "type": "payout", "id": "1" },
        "subject": { "principal": { "id": "alice", "tenant": "acme", "roles": ["clerk"] } },
        "summary": { "amount": 5000, "payee": "Initech" }, "address": "/payouts/1/release",
        "adapter": framework.name(), "status": "approved",
        "approvals": [
            { "by": "bob", "at": "2030-01-01T00:00:00Z" },
            { "by": "carol", "at": "2030-01-01T00:01:00Z", "note": "checked" },
        ],
        "createdAt": "2030-01-01T00:00:00Z", "expiresAt": "2030-01-01T00:30:00Z",
        "resolvedAt": "2030-01-01T00:01:00Z", "resolvedBy": "carol", "note": "checked",
    });
    assert_eq!(request, expected);
}

async fn an_agents_request_needs_two_other_people(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let ask = app.release(&payout).by("alice-agent").await.ask();
    for (user, reason) in [
        ("alice-agent", "approver-is-actor"),
        ("alice", "approver-is-principal"),
        ("bob-agent", "approver-not-human"),
        ("ci-key", "approver-not-human"),
        ("victor", "approver-not-eligible"),
    ] {
        app.approve(&ask).by(user).await.ineligible(reason);
        app.reject(&ask).by(user).await.ineligible(reason);
        assert!(app.get("/approvals/pending").by(user).await.ids().is_empty(), "{user}");
    }
    assert_eq!(app.approve(&ask).by("bob").await.expect(200).json["status"], "pending");
    assert_eq!(app.approve(&ask).by("bob").await.blank(409).json["reason"], "approver-repeated");
    assert!(app.get("/approvals/pending").by("bob").await.ids().is_empty());
    assert_eq!(app.get("/approvals/pending").by("carol").await.ids(), [&ask.id]);

    let approved = app.approve(&ask).by("carol").await.expect(200).json;
    assert_eq!(approved["status"], "approved");
    assert_eq!(approved["subject"]["actor"], json!({ "id": "alice-agent", "kind": "agent" }));
    app.release(&payout).by("alice-agent").resuming(&ask).await.expect(200);
}

async fn only_requester_and_approvers_see_a_request(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.release(&app.payout().await).by("erin").await.ask();
    app.approve(&ask).by("erin").await.ineligible("approver-is-principal");
    for user in ["erin", "bob"] {
        app.request(&ask).by(user).await.expect(200);
    }
    for user in ["alice", "victor", "ci-key", "gina"] {
        app.request(&ask).by(user).await.blank(404);
        assert!(app.get("/approvals/mine").by(user).await.ids().is_empty(), "{user}");
    }
    // Gina holds the finance role, in another tenant.
    assert!(app.get("/approvals/pending").by("gina").await.ids().is_empty());
    app.approve(&ask).by("gina").await.blank(404);
    app.reject(&ask).by("gina").await.blank(404);
    assert_eq!(app.request(&ask).by("erin").await.json["approvals"], json!([]));
}

async fn one_rejection_ends_a_request(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.release(&app.payout().await).by("alice"), &["bob"]).await;
    let rejected = app.reject(&ask).by("carol").json(r#"{"note":"no"}"#).await.expect(200).json;
    assert_eq!(
        [&rejected["status"], &rejected["resolvedBy"], &rejected["note"]],
        ["rejected", "carol", "no"]
    );
    assert_eq!(app.approve(&ask).by("erin").await.blank(409).json["reason"], "approval-rejected");
    assert!(app.get("/approvals/pending").by("erin").await.ids().is_empty());
    assert_eq!(app.get("/approvals/mine").by("alice").await.ids(), [&ask.id]);
}

async fn an_escalation_opens_on_time(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.release(&app.payout().await).by("alice"), &["bob"]).await;
    app.clock.advance("9m 59s");
    app.approve(&ask).by("dana").await.ineligible("approver-not-eligible");
    assert!(app.get("/approvals/pending").by("dana").await.ids().is_empty());
    app.clock.advance("1s");
    assert_eq!(app.get("/approvals/pending").by("dana").await.ids(), [&ask.id]);
    assert_eq!(app.approve(&ask).by("dana").await.expect(200).json["status"], "approved");
}

async fn a_late_click_does_not_answer_the_next_request(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let old = app.post("/run").by("alice").await.ask();
    lab.clock.advance("1h");
    let new = app.post("/run").by("alice").await.ask();
    assert_eq!(new.token, old.token);
    assert_eq!(app.approve(&old).by("bob").await.blank(409).json["reason"], "approval-expired");
    assert_eq!(app.request(&old).by("alice").await.json["status"], "expired");
    assert_eq!(app.get("/approvals/pending").by("bob").await.ids(), [&new.id]);
    app.post("/run").by("alice").resuming(&new).await.not_resumed("approval-pending");
}

async fn lists_are_paged_oldest_first(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let mut asked = Vec::new();
    for queue in 0..52 {
        asked.push(app.post(&format!("/run/{queue}")).by("alice").await.ask().id);
    }
    for (list, user) in [("/approvals/pending", "bob"), ("/approvals/mine", "alice")] {
        assert_eq!(app.get(list).by(user).await.ids(), asked[..50]);
        let whole = app.get(&format!("{list}?limit=200")).by(user).await;
        assert_eq!((whole.ids().len(), whole.json.get("next")), (52, None));

        let first = app.get(&format!("{list}?limit=26")).by(user).await;
        let cursor = first.json["next"].as_str().unwrap();
        let second = app.get(&format!("{list}?limit=26&cursor={cursor}")).by(user).await;
        assert_eq!([first.ids(), second.ids()].concat(), asked);
        assert_eq!(second.json.get("next"), None);
    }

    // Answering the request that a cursor names does not lose the place.
    app.post(&format!("/approvals/{}/reject", asked[0])).by("bob").await.expect(200);
    let next = app.get(&format!("/approvals/pending?limit=1&cursor={}", asked[0])).by("bob").await;
    assert_eq!(next.ids(), [&asked[1]]);
}

async fn another_site_cannot_cast_a_verdict(framework: Framework) {
    let trusted = "https://console.example";
    let (_, app) = Lab::start_with(framework, |builder| builder.trust_origin(trusted));
    let ask = app.post("/run").by("alice").await.ask();
    for (name, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://other.example"),
        ("origin", "https://console.example.other.example"),
        ("origin", "null"),
    ] {
        app.approve(&ask).by("bob").header(name, value).await.blank(403);
        app.reject(&ask).by("bob").header(name, value).await.blank(403);
    }
    let form = app.approve(&ask).by("bob").header("content-type", "text/plain").body("{}");
    form.await.problem(400, "validation");
    assert_eq!(app.request(&ask).by("bob").await.json["status"], "pending");

    let own = app.origin();
    let welcome: [&[(&str, &str)]; 3] = [
        &[("sec-fetch-site", "same-origin")],
        &[("origin", &own)],
        &[("sec-fetch-site", "cross-site"), ("origin", trusted)],
    ];
    for (queue, headers) in welcome.iter().enumerate() {
        let ask = app.post(&format!("/run/{queue}")).by("alice").await.ask();
        let call = app.approve(&ask).by("bob");
        headers.iter().fold(call, |call, (name, value)| call.header(name, value)).await.expect(200);
    }
}

async fn hostile_text_stays_text(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let hostile = "<script>x</script>\n\u{1b}[2J\u{9b}2J\u{7f}\u{202e}é";
    let ask = app.post("/orders").by("alice").json(json!({ "memo": hostile })).await.ask();
    let answer = app.approve(&ask).by("bob").json(json!({ "note": hostile })).await.expect(200);
    assert_eq!([&answer.json["summary"]["memo"], &answer.json["note"]], [hostile; 2]);
    assert_eq!(answer.header("x-content-type-options"), Some("nosniff"));
    // `curl` prints the body to a terminal as it is.
    assert!(
        !answer.text.contains(|c: char| c.is_control() || c == '\u{202e}'),
        "{:?}",
        answer.text
    );
}
