//! A route on which the policy is only observed.

use permdock_approvals::{DecisionEvent, Outcome};
use permdock_tests::{Framework, Health, logs, on_both};
use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;

use super::desk::Desk;

on_both!(it_is_recorded_with_the_old_codes_verdict, nothing_stops_the_call);

async fn it_is_recorded_with_the_old_codes_verdict(framework: Framework) {
    let (sender, mut events) = unbounded_channel();
    let sink = move |event: &DecisionEvent| Ok(sender.send(event.clone())?);
    let (_, server) = Desk::start_with(framework, |builder| builder.sink(sink));
    for (person, amount, old, status, outcome, agrees) in [
        ("ann", 5, "silent", 200, Outcome::Granted, Some(true)),
        ("ann", 5, "silent", 403, Outcome::Granted, Some(false)),
        ("ann", 500, "silent", 200, Outcome::ApprovalRequired, Some(false)),
        ("vic", 5, "silent", 200, Outcome::Denied, Some(false)),
        ("gus", 5, "silent", 404, Outcome::Denied, Some(true)),
        ("vic", 5, "silent", 422, Outcome::Denied, None),
        ("vic", 5, "says-no", 200, Outcome::Denied, Some(true)),
    ] {
        let body = json!({ "to": 2, "amount": amount }).to_string();
        let answer = server.post(&format!("/old/{old}/{status}/1")).by(person).json(&body).await;
        assert_eq!(answer.expect(status).text, format!("{} bytes", body.len()));
        let event = events.recv().await.unwrap();
        assert_eq!((event.outcome, event.observed.unwrap().agrees), (outcome, agrees), "{event:?}");
    }
    assert_eq!(server.get("/approvals/mine").by("ann").await.ids().len(), 0);
}

async fn nothing_stops_the_call(framework: Framework) {
    let (desk, server) = Desk::start_with(framework, |builder| builder.body_limit(100));
    let call = |account| server.post(&format!("/old/silent/200/{account}")).by("ann");
    let transfer = json!({ "to": 2, "amount": 5 });
    assert_eq!(call("1").json("{").await.text, "1 bytes");
    assert_eq!(call("1").json(" ".repeat(5_000)).await.text, "5000 bytes");
    call("77").json(&transfer).await.expect(200);
    call("x").json(&transfer).await.expect(200);
    assert!(!logs::lines_with("found no row for an observed call").is_empty());
    // Without a sink, the log has it.
    call("6").json(&transfer).await.expect(200);
    assert!(logs::lines_with("old_code_agrees=true").iter().any(|line| line.contains("row=\"6\"")));
    desk.loader.set(Health::Down("no database"));
    call("1").json(&transfer).await.expect(200);
    assert!(!logs::lines_with("could not decide an observed call").is_empty());
}
