//! An approver's day in Chromium, by keyboard and without JavaScript.

use axum::response::Html;
use permdock_tests::{Framework, Payouts, Server, run_case};
use serde_json::json;

use crate::inbox::chromium::Chromium;

#[test]
#[ignore = "needs chromium and chromedriver on PATH"]
fn an_approver_answers_by_keyboard() {
    run_case(visit(Framework::Axum));
    run_case(visit(Framework::Actix));
}

#[test]
#[ignore = "needs chromium and chromedriver on PATH"]
fn padding_pushes_nothing_out_of_sight() {
    run_case(async {
        let app = Payouts::start(Framework::Axum).await;
        let send = |path, to: &str| {
            app.post(path).by("alice").json(json!({ "amount": 900, "to": to, "memo": "rent" }))
        };
        let padded = format!("Initech{}c/o{}Evil Corp", " ".repeat(5_000), "\n".repeat(500));
        let paid = app.approved(send("/refunds", &padded), &["bob"]).await;
        send("/refunds", &padded).resuming(&paid).await.expect(201);
        send("/refunds?currency=BTC", &padded).await.ask();
        let diff = "src/main.rs\n fn main() {\n-    pay(1);\n+    pay(1_000);\u{200b}\n }\n";
        send("/refunds", diff).await.ask();
        send("/refunds", &"git commit -m wip && ".repeat(1_000)).await.ask();

        let browser = Chromium::start().await;
        browser.emulate(900, 1_600, "light").await;
        browser.open(&app.origin()).await;
        browser.choose("bob", "Evil Corp").await;
        browser.screenshot("values.png").await;
        let height = browser.read(".block dd", "property/scrollHeight").await;
        assert!(height.as_u64().unwrap() < 60, "two lines take {height} pixels");
        browser.emulate(375, 1_600, "dark").await;
        browser.screenshot("values-phone.png").await;
        browser.choose("Open the request", "<h1>Request</h1>").await;
        assert_eq!(browser.read("html", "property/scrollWidth").await, 375);
        browser.tab_to("Approve").await;
        browser.quit().await;
    });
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
    browser.emulate(900, 960, "light").await;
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
