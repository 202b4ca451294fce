//! A token can confirm a guess at its call, so that of a call with a secret is the requester's alone.

use permdock_approvals::evidence::Verifier;
use permdock_approvals::store::Store;
use permdock_approvals::{ApprovalEvent, BoxError, DecisionEvent, Notifier, async_trait};
use permdock_tests::lab::{Lab, job};
use permdock_tests::{Framework, on_both};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::adapters::receipts::key;
use crate::adapters::showing::card;

on_both! {
    a_secret_is_found_wherever_it_is_named,
    only_the_requester_gets_the_token,
    the_decision_log_gets_no_token_either,
    an_event_is_small_and_keeps_an_ordinary_token,
}

struct Recorder(UnboundedSender<ApprovalEvent>);

#[async_trait]
impl Notifier for Recorder {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        Ok(self.0.send(event.clone())?)
    }
}

async fn a_secret_is_found_wherever_it_is_named(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    let form = "application/x-www-form-urlencoded";
    let part = "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nhunter2\r\n--b--";
    for call in [
        app.post("/run?region=eu&api_key=hunter2"),
        app.post("/orders").json(json!({ "password": "hunter2" })),
        app.post("/orders")
            .json(json!({ "a": [{ "b": { "c": { "d": { "apiKey": "hunter2" } } } }] })),
        app.post("/run").json(json!({ "password": "hunter2" })),
        app.post("/run").header("content-type", form).body("user=a&password=hunter2"),
        app.post("/run").header("content-type", "multipart/form-data; boundary=b").body(part),
        app.post("/invitations/hunter2"),
    ] {
        let ask = call.by("alice").await.ask();
        assert_eq!(app.request(&ask).by("bob").await.expect(200).json.get("token"), None);
        assert_eq!(app.request(&ask).by("alice").await.json["token"], ask.token);
        assert!(!lab.store.get(&ask.id).await.unwrap().unwrap().document.contains("hunter2"));
    }
    let first = &app.get("/approvals/pending").by("bob").await.json["items"][0];
    assert_eq!(first["address"], "/run?region=eu&api_key=[redacted]");
}

async fn only_the_requester_gets_the_token(framework: Framework) {
    let (sender, mut events) = unbounded_channel();
    let (lab, app) = Lab::start_with(framework, |builder| {
        builder.signing_key(key()).auditors(job::List).notifier(Recorder(sender))
    });
    let call = |n: u32| app.post(&format!("/run/{n}?password=hunter2")).by("alice");
    let asks = [call(0).await.ask(), call(1).await.ask(), call(2).await.ask()];
    let mut seen = vec![card(&app, &asks[0], "bob").await.text];
    for call in [
        app.get("/approvals/pending").by("bob"),
        app.get("/approvals/history").by("victor"),
        app.approve(&asks[0]).by("bob"),
        app.reject(&asks[1]).by("bob"),
        app.post("/approvals/approve").by("bob").json(json!({ "ids": [asks[2].id] })),
        app.get(&format!("/approvals/{}?wait=1", asks[0].id)).by("bob"),
    ] {
        seen.push(call.await.expect(200).text);
    }
    let read = lab.permdock.request(&lab.user("bob"), asks[0].id.parse().unwrap()).await.unwrap();
    assert_ne!(read.token.to_string(), asks[0].token);
    // Three asks, two approvals of two events each, and a rejection.
    for _ in 0..8 {
        let event = events.recv().await.unwrap();
        assert!(asks.iter().all(|ask| !format!("{event:?}").contains(&ask.token)));
        seen.push(json!(event).to_string());
    }
    for text in seen {
        assert!(!text.contains("pd1.") && !text.contains("hunter2"), "{text}");
    }

    let claims = async |user| {
        let answer = app.get(&format!("/approvals/{}/receipt", asks[0].id)).by(user).await;
        let receipt = answer.json["receipt"].as_str().unwrap();
        key().public_key().claims(receipt, "permdock-approval+jwt").unwrap()
    };
    let own = claims("alice").await;
    assert!(own["token"] == asks[0].token && own["salt"].is_string());
    for user in ["bob", "victor"] {
        let claims = claims(user).await;
        assert_eq!([&claims["token"], &claims["salt"]], [&Value::Null; 2]);
        assert_eq!(claims["commitment"], own["commitment"]);
    }
    assert_eq!(
        app.get("/approvals/mine").by("alice").await.json["items"][0]["token"],
        asks[0].token
    );
    call(0).resuming(&asks[0]).await.expect(200);
}

async fn an_event_is_small_and_keeps_an_ordinary_token(framework: Framework) {
    let (sender, mut events) = unbounded_channel();
    let (_, app) = Lab::start_with(framework, |builder| builder.notifier(Recorder(sender)));
    let ask =
        app.post("/orders").by("alice").json(json!({ "memo": "x".repeat(1 << 20) })).await.ask();
    let event = json!(events.recv().await.unwrap());
    assert_eq!([&event["token"], &event["data"]["token"]], [&ask.token; 2]);
    assert!(event["data"]["preview"] == true && event.to_string().len() < 4_000);
}

async fn the_decision_log_gets_no_token_either(framework: Framework) {
    let (sender, mut tokens) = unbounded_channel();
    let sink = move |event: &DecisionEvent| Ok(sender.send(event.token.is_some())?);
    let (_, app) = Lab::start_with(framework, |builder| builder.sink(sink));
    for (path, has_token) in [("/run?api_key=hunter2", false), ("/run?region=eu", true)] {
        let ask = app.approved(app.post(path).by("alice"), &["bob"]).await;
        app.post(path).by("alice").resuming(&ask).await.expect(200);
        app.post(path).by("alice").resuming(&ask).await.not_resumed("approval-consumed");
        for _ in ["ask", "resume", "refusal"] {
            assert_eq!(tokens.recv().await, Some(has_token), "{path}");
        }
    }
    for (label, has_token) in [("password", false), ("size", true)] {
        app.post("/drafts")
            .by("alice")
            .json(json!({ "labels": { label: 1234 } }))
            .await
            .expect(200);
        assert_eq!(tokens.recv().await, Some(has_token), "{label}");
    }
}
