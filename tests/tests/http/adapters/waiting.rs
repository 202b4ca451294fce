//! How a requester learns of a verdict, and an approver of a request.

use std::sync::Arc;

use actix_web::HttpMessage;
use actix_web::dev::Service;
use permdock_tests::lab::Lab;
use permdock_tests::stores::until;
use permdock_tests::{Framework, Health, Server, on_both, run_case};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

on_both! {
    a_held_read_returns_the_verdict,
    a_wait_that_cannot_be_served_is_refused_at_once,
    following_a_link_changes_nothing,
    a_link_opens_the_inbox,
}

const ORIGIN: &str = "https://app.example";

async fn a_held_read_returns_the_verdict(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    let held = app.get(&format!("/approvals/{}?wait=900", ask.id)).by("alice");
    let held = tokio::spawn(held.into_future());
    assert_eq!(app.request(&ask).by("alice").await.json["status"], "pending");
    app.approve(&ask).by("bob").await.expect(200);
    assert_eq!(held.await.unwrap().expect(200).json["status"], "approved");
}

async fn a_wait_that_cannot_be_served_is_refused_at_once(framework: Framework) {
    let (_, app) = Lab::start(framework);
    let ask = app.post("/run").by("alice").await.ask();
    let wait = |seconds| app.get(&format!("/approvals/{}?wait={seconds}", ask.id));
    for bad in ["", "soon", "1.5", "5s", "1e3"] {
        let refused = wait(bad).by("alice").await.problem(400, "validation");
        assert_eq!(refused.json["issues"][0]["path"], "wait");
    }
    wait("900").await.blank(401);
    wait("900").by("gina").await.blank(404);
}

async fn following_a_link_changes_nothing(framework: Framework) {
    let (_, app) = Lab::start(framework);
    assert_eq!(app.post("/run").by("alice").await.json["approval"].get("at"), None);

    let (_, app) = Lab::start_with(framework, |it| it.inbox_url(format!("{ORIGIN}/approvals")));
    let ask = app.post("/run").by("alice").await.ask();
    let link = format!("/approvals?request={}", ask.id);
    let retried = app.post("/run").by("alice").await;
    assert_eq!(retried.json["approval"]["at"], format!("{ORIGIN}{link}"));
    app.get(&link).by("bob").await;
    assert!(app.get(&format!("/approvals/{}/approve", ask.id)).by("bob").await.status >= 400);
    assert_eq!(app.request(&ask).by("bob").await.json["approvals"], json!([]));
}

async fn a_link_opens_the_inbox(framework: Framework) {
    let (_, app) = Lab::start_with(framework, |it| it.inbox_url(format!("{ORIGIN}/approvals")));
    let asked = app.post("/run").by("alice").await;
    let link = asked.json["approval"]["at"].as_str().unwrap().strip_prefix(ORIGIN).unwrap();
    let page = app.get(link).by("bob").header("sec-fetch-site", "cross-site").await.expect(200);
    assert!(page.header("content-type").unwrap().starts_with("text/html"));
    assert!(page.text.contains(&asked.ask().id));
}

#[test]
fn actix_releases_a_long_poll_whose_client_has_hung_up() {
    run_case(async {
        // Each request holds a clone of this for as long as it lives.
        let (lab, alive) = (Lab::new(|it| it), Arc::new(()));
        let (routes, own) = (lab.actix(), Arc::downgrade(&alive));
        let app = Server::actix(move |config| {
            let own = own.clone();
            let scope =
                actix_web::web::scope("").configure(&routes).wrap_fn(move |request, inner| {
                    request.extensions_mut().insert(own.upgrade());
                    inner.call(request)
                });
            config.service(scope);
        });
        let (ask, mut clients) = (app.post("/run").by("alice").await.ask(), Vec::new());
        for _ in 0..50 {
            let mut client = TcpStream::connect(&app.origin()["http://".len()..]).await.unwrap();
            let path = format!("/approvals/{}?wait=900", ask.id);
            let call =
                format!("GET {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer alice\r\n\r\n");
            client.write_all(call.as_bytes()).await.unwrap();
            clients.push(client);
        }
        until("the waits", async || Arc::strong_count(&alive) == 51).await;
        drop(clients);
        until("the release", async || Arc::strong_count(&alive) == 1).await;
    });
}

#[test]
fn a_long_poll_that_actix_has_begun_to_answer_ends_in_the_request() {
    run_case(async {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let ending = async |status| {
            let (lab, app) = Lab::start(Framework::Actix);
            let ask = app.post("/run").by("alice").await.ask();
            let url = format!("{}/approvals/{}?wait=900", app.origin(), ask.id);
            let begun = client.get(url).bearer_auth("alice").send().await.unwrap();
            assert_eq!(begun.headers()["content-type"], "application/json");
            match status {
                "approved" => _ = app.approve(&ask).by("bob").await.expect(200),
                _ => lab.store.reads.set(Health::Down("the disk is gone")),
            }
            assert_eq!(begun.json::<Value>().await.unwrap()["status"], status);
        };
        tokio::join!(ending("approved"), ending("pending"));
    });
}
