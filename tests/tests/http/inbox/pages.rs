//! What the pages show, and to whom.

use permdock_tests::{Framework, Payouts, on_both};
use serde_json::json;

use crate::inbox::says;

on_both! {
    every_page_is_locked_down,
    a_request_shows_who_what_and_how_far,
    a_link_opens_a_request_or_says_why_not,
    earlier_requests_are_shown_to_those_who_may_know,
    pages_lead_to_every_request,
    hostile_text_stays_text,
    blank_space_hides_nothing,
}

async fn every_page_is_locked_down(framework: Framework) {
    let app = Payouts::start(framework).await;
    let anonymous = app.get("/approvals").await.expect(401);
    says(&anonymous, &["Sign in first"]);
    assert_eq!(anonymous.header("www-authenticate"), Some("Bearer"));
    let empty = app.get("/approvals").by("bob").await.expect(200);
    says(&empty, &["Nothing is waiting for you", "bob · acme"]);
    let bad = app.get("/approvals?cursor=x").by("bob").await.expect(400);
    says(&bad, &["cursor"]);
    for page in [anonymous, empty, bad] {
        let policy = page.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'; style-src 'sha256-"), "{policy}");
        assert!(policy.ends_with("form-action 'self'; frame-ancestors 'none'; base-uri 'none'"));
        assert_eq!(page.header("cache-control"), Some("no-store"));
        assert_eq!(page.header("referrer-policy"), Some("same-origin"));
    }
}

async fn a_request_shows_who_what_and_how_far(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.release(&app.payout().await).by("alice-agent").await.ask();
    app.approve(&ask).by("bob").json(json!({ "note": "Invoice seen" })).await.expect(200);
    app.clock.advance("4m");
    let page = app.get("/approvals").by("carol").await.expect(200);
    says(&page, &["Release payout 1", "alice asked through agent alice-agent for payout.release"]);
    says(&page, &["5000", "Initech", "1 of 2 from finance", "bob signed 4 min ago Invoice seen"]);
    says(&page, &["26 min left", "Escalates to cfo in 6 min."]);
    assert!(!page.text.contains(&ask.token));
    app.clock.advance("6m");
    says(&app.get("/approvals").by("dana").await, &["Escalated: cfo may sign too.", "Approve"]);
    app.clock.advance("25m");
    says(&app.get("/approvals?view=mine").by("alice").await, &["Expired 5 min ago."]);
}

async fn a_link_opens_a_request_or_says_why_not(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.release(&app.payout().await).by("alice").await.ask();
    let link = format!("/approvals?request={}", ask.id);
    assert!(app.get(&link).by("bob").await.expect(200).text.contains("/approve\""));
    let claim = app.get(&format!("/approvals?done={}", ask.id)).by("bob").await;
    says(&claim, &["is waiting for approval", "0 of 2"]);

    app.approve(&ask).by("bob").await.expect(200);
    for (user, reason) in
        [("alice", "You asked for this"), ("bob", "already signed"), ("dana", "not your turn")]
    {
        let page = app.get(&link).by(user).await.expect(200);
        says(&page, &[reason]);
        assert!(!page.text.contains("/approve\""), "{user}");
    }
    for user in ["victor", "gina"] {
        let unknown = app.get("/approvals?request=x").by(user).await.expect(404);
        assert_eq!(app.get(&link).by(user).await, unknown);
        let claim = app.get(&format!("/approvals?done={}", ask.id)).by(user).await;
        assert!(!claim.text.contains("Release payout"));
    }
}

async fn earlier_requests_are_shown_to_those_who_may_know(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let first = app.release(&payout).by("erin").await.ask();
    app.reject(&first).by("bob").await.expect(200);
    app.clock.advance("1m");
    let link = format!("/approvals?request={}", app.release(&payout).by("alice").await.ask().id);
    let page = app.get(&link).by("carol").await;
    says(&page, &["Earlier requests", "rejected Release payout 1 by erin"]);
    assert!(!app.get(&link).by("alice").await.expect(200).text.contains(&first.id));
}

async fn pages_lead_to_every_request(framework: Framework) {
    let app = Payouts::start(framework).await;
    for amount in 101..122 {
        app.refund(amount).by("alice").await.ask();
    }
    for (start, user) in [("/approvals", "bob"), ("/approvals?view=mine", "alice")] {
        let first = app.get(start).by(user).await.text;
        let next = first.split_once("rel=\"next\" href=\"").unwrap().1.split('"').next().unwrap();
        let second = app.get(&next.replace("&#38;", "&")).by(user).await.expect(200).text;
        assert_eq!([&first, &second].map(|page| page.matches("<article").count()), [20, 1]);
        assert!(!second.contains("rel=\"next\""));
    }
}

async fn hostile_text_stays_text(framework: Framework) {
    let app = Payouts::start(framework).await;
    let hostile = "</textarea><script>x</script>\n\u{1b}[2J\u{202e}é";
    let refund = json!({ "amount": 500, "to": hostile });
    let ask = app.post("/refunds").by("alice").json(refund).await.ask();
    app.reject(&ask).by("bob").json(json!({ "note": hostile })).await.expect(200);
    let page = app.get("/approvals?view=mine").by("alice").await.expect(200);
    assert!(!page.text.contains("<script") && !page.text.contains(['\u{1b}', '\u{202e}']));
    assert_eq!(page.text.matches(r"\u{1b}[2J\u{202e}é").count(), 2);
    assert_eq!(page.text.matches("\n\\u{1b}").count(), 2);
}

async fn blank_space_hides_nothing(framework: Framework) {
    let app = Payouts::start(framework).await;
    let (spaces, breaks, accents) = (" ".repeat(300), "\n".repeat(90), "\u{301}".repeat(6));
    let to = format!("Initech{spaces}one{breaks}two\u{3164}\u{2800}\u{2003}\n    e{accents} ");
    app.post("/refunds").by("alice").json(json!({ "amount": 500, "to": to })).await.ask();
    let page = app.get("/approvals").by("bob").await.text;
    for part in ["\"300 spaces\"", "\"90 line breaks\"", "two\\u{3164}\\u{2800}\\u{2003}\n    e"] {
        assert!(page.contains(part), "no {part:?} in {page}");
    }
    assert_eq!(page.matches(r"\u{301}").count(), 2);
}
