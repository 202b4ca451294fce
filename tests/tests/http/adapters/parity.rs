//! Both adapters give the same status, headers and bytes for the same call.

use permdock_tests::lab::Lab;
use permdock_tests::wiki::Wiki;
use permdock_tests::{Call, Framework, Health, Payouts, Server, run_case};

/// The servers share their store, so even ids and times must agree.
async fn assert_same(axum: &Server, actix: &Server, calls: impl Fn(&Server) -> Vec<(u16, Call)>) {
    for ((status, left), (_, right)) in calls(axum).into_iter().zip(calls(actix)) {
        assert_eq!(left.await.expect(status), right.await);
    }
}

#[test]
fn the_payouts_examples_agree() {
    run_case(async {
        let axum = Payouts::start(Framework::Axum).await;
        let actix = axum.another(Framework::Actix, |builder| builder).await;
        let (payout, release) = (axum.payout().await, "/payouts/1/release");
        let ask = axum.approved(axum.post(release).by("alice"), &["bob"]).await;
        let spent = axum.approved(axum.refund(250).by("alice"), &["bob"]).await;
        actix.refund(250).by("alice").resuming(&spent).await.expect(201);

        assert_same(&axum, &actix, |app| {
            vec![
                (200, app.get("/health")),
                (200, app.get("/payouts").by("victor")),
                (200, app.get(&payout).by("victor")),
                (200, app.call("HEAD", &payout).by("victor")),
                (401, app.get(&payout)),
                (401, app.call("HEAD", &payout)),
                (404, app.get(&payout).by("gina")),
                (404, app.get("/payouts/a%20b?x=1").by("alice")),
                (403, app.post(release).by("victor")),
                (403, app.post(release).by("alice")),
                (403, app.post(release).by("alice").resuming(&ask)),
                (403, app.post(release).by("alice").resuming(&spent)),
                (403, app.post("/payouts/01/release?x=%2F").by("alice").body("extra")),
                (403, app.post("/refunds").by("alice").json(r#"{"to":"customer","amount":250}"#)),
                (400, app.post("/refunds").by("alice").json("{")),
                (400, app.post("/refunds").by("alice").json(r#"{"amount":"x"}"#)),
                (400, app.post("/refunds").by("alice").body("{}")),
                (200, app.get("/approvals/pending").by("carol")),
                (200, app.get("/approvals/mine?limit=1").by("alice")),
                (400, app.get("/approvals/mine?limit=0").by("alice")),
                (200, app.request(&ask).by("alice")),
                (404, app.request(&ask).by("gina")),
                (403, app.approve(&ask).by("alice")),
                (403, app.approve(&ask).by("carol").header("origin", "null")),
                (409, app.approve(&ask).by("bob")),
                (409, app.reject(&spent).by("carol")),
            ]
        })
        .await;
    });
}

#[test]
fn limits_outages_and_nested_paths_agree() {
    run_case(async {
        let lab = Lab::new(|builder| builder.body_limit(16).max_pending(1));
        let (axum, actix) = (Server::axum(lab.axum()), Server::actix(lab.actix()));
        assert_same(&axum, &actix, |app| {
            vec![
                (403, app.post("/orgs/a%2Fb/docs/1/publish").by("alice")),
                (429, app.post("/run").by("alice")),
                (413, app.post("/orders").by("alice").json(" ".repeat(17))),
                (403, app.get("/v1/docs/1").by("reader-agent")),
                (403, app.call("HEAD", "/run").by("alice")),
            ]
        })
        .await;
        lab.loader.set(Health::Down("gone"));
        assert_same(&axum, &actix, |app| vec![(503, app.get("/docs/1").by("alice"))]).await;
    });
}

#[test]
fn remedies_and_guards_agree() {
    run_case(async {
        let wiki = Wiki::new(|builder| builder);
        let (axum, actix) = (wiki.serve(Framework::Axum), wiki.serve(Framework::Actix));
        for _ in 0..2 {
            axum.get("/pages/1/export").by("vera").await.expect(200);
        }
        assert_same(&axum, &actix, |app| {
            vec![
                (429, app.get("/pages/1/export").by("vera")),
                (429, app.get("/guarded/1/export").by("vera")),
                (404, app.get("/secrets/1").by("vera")),
                (403, app.get("/analytics").by("vera")),
                (401, app.post("/close").by("ed")),
                (403, app.post("/guarded/1/publish").by("ed")),
                (404, app.post("/guarded/9/publish").by("ed")),
                (401, app.post("/guarded/1/publish")),
            ]
        })
        .await;
    });
}
