//! An approver's day in Chromium, by keyboard and without JavaScript.

use axum::response::Html;
use permdock_tests::{Framework, Payouts, Server, run_case};
use serde_json::json;

use crate::chromium::Chromium;

#[test]
#[ignore = "needs chromium and chromedriver on PATH"]
fn an_approver_answers_by_keyboard() {
    run_case(visit(Framework::Axum));
    run_case(visit(Framework::Actix));
}

async fn visit(framework: Framework) {
    let app = Payouts::start(framework).await;
    let payout = app.payout().await;
    let first = app.release(&payout).by("alice").await.ask();
    app.reject(&first).by("carol").await.expect(200);
    app.clock.advance("20m");
    app.call("PATCH", &payout).by("alice").json(json!({ "amount": 4800 })).await.expect(200);
    let release = app.release(&payout).by("alice-agent").await.ask();
    app.clock.advance("2m");
    let note = json!({ "note": "Matches the corrected invoice." });
    app.approve(&release).by("carol").json(note).await.expect(200);
    let refund = app.refund(250).by("erin").await.ask();
    app.clock.advance("2m");

    let browser = Chromium::start().await;
    browser.emulate(900, 900, "light").await;
    browser.open(&app.origin()).await;
    browser.choose("bob", "Release payout 1").await;
    // The style is applied, so the policy's hash is right.
    let light = browser.read("body", "css/background-color").await;
    assert_eq!(light, "rgba(244, 245, 248, 1)");
    browser.screenshot("desktop.png").await;
    browser.emulate(375, 900, "dark").await;
    assert_ne!(browser.read("body", "css/background-color").await, light);
    browser.screenshot("phone.png").await;

    // Another port is another origin that still gets the cookie, so only the guard stands in the way.
    let action = format!("{}/approvals/{}/approve", app.origin(), refund.id);
    let page = Html(format!(
        "<noscript><form method=post action={action}><button>Send</button></form></noscript>"
    ));
    let other = Server::axum(axum::Router::new().fallback(async move || page));
    browser.open(&other.origin()).await;
    browser.choose("Send", "A page on another site cannot answer").await;
    assert_eq!(app.request(&refund).by("bob").await.json["status"], "pending");

    browser.open(&format!("{}/approvals?request={}", app.origin(), release.id)).await;
    browser.tab_to("Note").await;
    browser.press("Fine by me").await;
    browser.choose("Approve", "“Release payout 1” is approved.").await;
    assert_eq!(app.request(&release).by("bob").await.json["note"], "Fine by me");
    browser.choose("Reject", "“Create refund” is rejected.").await;
    assert_eq!(app.request(&refund).by("bob").await.json["status"], "rejected");
    app.release(&payout).by("alice-agent").resuming(&release).await.expect(200);

    let long = json!({ "amount": 900, "to": format!("<b>\u{202e}{}", "W".repeat(190)) });
    app.post("/refunds").by("alice").json(long).await.ask();
    browser.open(&app.origin()).await;
    browser.choose("alice", "Nothing is waiting for you").await;
    browser.choose("My requests", "Cancel request").await;
    let width = browser.read("html", "property/scrollWidth").await;
    assert!(width.as_u64().unwrap() <= 375, "a long word widens the page to {width}");
    browser.screenshot("mine.png").await;
    browser.choose("Cancel request", "is cancelled.").await;
    browser.quit().await;
}
