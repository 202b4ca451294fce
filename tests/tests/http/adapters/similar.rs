//! A call that is sent again in another form names the requests that it resembles.

use permdock_tests::lab::Lab;
use permdock_tests::{Ask, Framework, Payouts, Server, on_both};
use serde_json::{Value, json};

use crate::adapters::showing::card;

on_both! {
    a_paid_call_is_linked_however_it_is_sent_again,
    a_rejected_call_is_linked,
    open_twins_name_each_other_until_one_ends,
    only_what_the_viewer_may_know_is_linked,
    calls_that_show_nothing_are_told_apart_by_what_they_send,
    a_rows_twin_is_linked,
}

async fn similar(app: &Server, ask: &Ask, viewer: &str) -> Vec<Value> {
    let request = app.request(ask).by(viewer).await.expect(200).json;
    request["similar"].as_array().cloned().unwrap_or_default()
}

async fn ids(app: &Server, ask: &Ask, viewer: &str) -> Vec<String> {
    let similar = similar(app, ask, viewer).await;
    similar.iter().map(|other| other["id"].as_str().unwrap().to_owned()).collect()
}

async fn again(app: &Server, n: u32, user: &str) -> Ask {
    let body = json!({ "amount": 500, "to": "customer" });
    app.post(&format!("/refunds?_={n}")).by(user).json(body).await.ask()
}

async fn a_paid_call_is_linked_however_it_is_sent_again(framework: Framework) {
    let app = Payouts::start(framework).await;
    let paid = app.approved(app.refund(500).by("alice"), &["bob"]).await;
    app.refund(500).by("alice").resuming(&paid).await.expect(201);
    let padded = json!({ "amount": 500, "to": "customer", "ignored": 1 });
    let padded = app.post("/refunds").by("alice").json(padded).await.ask();
    let check = async |ask: &Ask| {
        let first = &similar(&app, ask, "bob").await[0];
        assert!(first["id"] == paid.id && first["consumedAt"].is_string(), "{first}");
        let list = app.get("/approvals/pending?order=newest").by("bob").await;
        assert_eq!(&list.json["items"][0]["similar"][0], first);
        for page in [card(&app, ask, "bob").await, app.get("/approvals").by("bob").await] {
            assert!(page.text.contains(&format!("?request={}", paid.id)));
            assert!(page.text.contains("was approved and has already run"), "{}", page.text);
        }
    };
    check(&padded).await;
    // More open twins than one search reads do not crowd out the one that ran.
    for n in 0..60 {
        again(&app, n, "alice").await;
    }
    check(&again(&app, 60, "alice").await).await;
    app.clock.advance("2h");
    check(&app.refund(500).by("alice").await.ask()).await;
    assert!(ids(&app, &app.refund(501).by("alice").await.ask(), "bob").await.is_empty());
}

async fn a_rejected_call_is_linked(framework: Framework) {
    let app = Payouts::start(framework).await;
    let rejected = app.refund(500).by("alice").await.ask();
    app.reject(&rejected).by("carol").await.expect(200);
    let ask = again(&app, 2, "alice").await;
    let first = &similar(&app, &ask, "bob").await[0];
    assert_eq!(
        [&first["id"], &first["status"], &first["resolvedBy"]],
        [&rejected.id, "rejected", "carol"]
    );
    assert!(card(&app, &ask, "bob").await.text.contains("was rejected by carol"));
}

async fn open_twins_name_each_other_until_one_ends(framework: Framework) {
    let app = Payouts::start(framework).await;
    let (first, second) = (again(&app, 1, "alice").await, again(&app, 2, "alice").await);
    assert_eq!(ids(&app, &second, "bob").await, [first.id.as_str()]);
    assert!(card(&app, &second, "bob").await.text.contains("is also waiting"));
    app.approve(&second).by("bob").await.expect(200);
    assert_eq!(similar(&app, &first, "carol").await[0]["status"], "approved");
    app.post(&format!("/approvals/{}/cancel", second.id)).by("alice").await.expect(200);
    assert!(ids(&app, &first, "carol").await.is_empty());
}

async fn only_what_the_viewer_may_know_is_linked(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    lab.set_user("amy", "acme", &[permdock_tests::lab::Role::Clerk]);
    let send =
        async |user| app.post("/orders").by(user).json(json!({ "memo": "rent" })).await.ask();
    send("gina").await;
    let (amys, ask) = (send("amy").await, send("alice").await);
    assert_eq!(ids(&app, &ask, "bob").await, [amys.id.as_str()]);
    assert!(ids(&app, &ask, "alice").await.is_empty());
    assert!(!app.get("/approvals/mine").by("alice").await.text.contains(&amys.id));
}

async fn calls_that_show_nothing_are_told_apart_by_what_they_send(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let run = async |path, body: &str| app.post(path).by("alice").body(body).await.ask();
    let first = run("/run/a", "x").await;
    run("/run/b", "x").await;
    run("/run/a", "y").await;
    assert_eq!(ids(&app, &run("/run/a?_=2", "x").await, "bob").await, [first.id]);
}

async fn a_rows_twin_is_linked(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let publish = |path| app.post(path).by("alice");
    let first = app.approved(publish("/docs/1/publish"), &["bob"]).await;
    publish("/docs/1/publish").resuming(&first).await.expect(200);
    assert_eq!(ids(&app, &publish("/docs/1/publish?_=2").await.ask(), "bob").await, [first.id]);
    assert!(ids(&app, &publish("/docs/2/publish").await.ask(), "bob").await.is_empty());
    lab.set_doc("1", "acme", 11);
    assert!(ids(&app, &publish("/docs/1/publish").await.ask(), "bob").await.is_empty());
}
