//! A handler that spends its call in its own transaction.

use permdock_tests::{Framework, Health, logs, on_both};

use super::depot::Running;
use super::elevated::evidence;
use super::socket::{LABEL, Sending};

on_both! {
    a_commit_spends_it_once,
    a_rollback_or_an_earlier_failure_keeps_it,
    of_simultaneous_resumes_one_consumes,
    a_success_that_never_consumed_spends_it,
    a_success_that_never_committed_spends_it,
    a_transaction_may_commit_after_its_handler,
    hanging_up_does_not_make_a_forgetful_handler_free,
    behind_a_layer_it_is_refused_and_kept,
}

const PATH: &str = "/unspent/1";
const FORGET: &str = r#"{"text":"forget"}"#;

async fn a_commit_spends_it_once(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.post(PATH).by("alice").json(LABEL).await.ask();
    let resume = || app.post(PATH).by("alice").json(LABEL).resuming(&ask);
    resume().await.not_resumed("approval-pending");
    app.approve(&ask).by("bob").await.expect(200);
    resume().await.expect(200);
    resume().await.not_resumed("approval-consumed");
    assert_eq!(app.depot.seen().started, [(Some(ask.id.parse().unwrap()), 1)]);
}

async fn a_rollback_or_an_earlier_failure_keeps_it(framework: Framework) {
    let app = Running::start(framework).await;
    for body in [r#"{"text":"roll back"}"#, r#"{"text":"fail first"}"#] {
        let ask = app.approved(PATH, body).await;
        app.post(PATH).by("alice").json(body).resuming(&ask).await.expect(502);
        assert!(!app.is_spent(&ask).await);
        app.post("/parcels/1/ship").by("alice").json(body).resuming(&ask).await.expect(200);
    }
}

async fn of_simultaneous_resumes_one_consumes(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved(PATH, LABEL).await;
    let resumes =
        (0..8).map(|_| app.post(PATH).by("alice").json(LABEL).resuming(&ask).into_future());
    let (ran, refused): (Vec<_>, Vec<_>) = futures_util::future::join_all(resumes)
        .await
        .into_iter()
        .partition(|answer| answer.status == 200);
    refused.into_iter().for_each(|answer| _ = answer.not_resumed("approval-consumed"));
    assert_eq!((ran.len(), app.depot.seen().finished), (1, 1));
}

async fn a_success_that_never_consumed_spends_it(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved(PATH, FORGET).await;
    let resume = || app.post(PATH).by("alice").json(FORGET).resuming(&ask);
    resume().await.expect(200);
    resume().await.not_resumed("approval-consumed");
    assert_eq!(app.depot.seen().finished, 1);
    assert!(
        logs::lines_with("without calling `consume`")
            .iter()
            .any(|line| line.contains("parcel.ship"))
    );
}

async fn a_success_that_never_committed_spends_it(framework: Framework) {
    let (app, body) = (Running::start(framework).await, r#"{"text":"never commit"}"#);
    let ask = app.approved(PATH, body).await;
    let resume = || app.post(PATH).by("alice").json(body).resuming(&ask);
    resume().await.expect(200);
    app.depot.permdock.shutdown().await;
    resume().await.not_resumed("approval-consumed");
    assert!(logs::lines_with("without committing").iter().any(|line| line.contains("parcel.ship")));
}

async fn a_transaction_may_commit_after_its_handler(framework: Framework) {
    let (app, body) = (Running::start(framework).await, r#"{"text":"commit later"}"#);
    let ask = app.approved(PATH, body).await;
    app.post(PATH).by("alice").json(body).resuming(&ask).await.expect(200);
    let transaction = app.depot.open_transaction.lock().unwrap().take().unwrap();
    transaction.commit().await.unwrap();
    app.depot.permdock.shutdown().await;
    let entries = evidence(&app.depot).await;
    assert_eq!(entries.iter().filter(|entry| entry["type"] == "approval.resumed").count(), 1);
}

async fn hanging_up_does_not_make_a_forgetful_handler_free(framework: Framework) {
    let app = Running::start(framework).await;
    let ask = app.approved(PATH, FORGET).await;
    app.depot.work.set(Health::Held);
    let call = Sending::whole(&app, PATH, Some(&ask), FORGET).await;
    app.depot.work.is_holding().await;
    call.hang_up(&app.depot).await;
    app.depot.work.set(Health::Up);
    app.depot.permdock.shutdown().await;
    assert!(app.is_spent(&ask).await);
}

async fn behind_a_layer_it_is_refused_and_kept(framework: Framework) {
    let app = Running::start(framework).await;
    // Only in axum is it an extractor, which `#[debug_handler]` needs.
    let bare = (framework == Framework::Axum).then_some("/layer/1/bare-unspent");
    let ask = app.approved(PATH, LABEL).await;
    let resume = |path| app.post(path).by("alice").json(LABEL).resuming(&ask);
    for path in bare.into_iter().chain(["/layer/1/unspent"]) {
        resume(path).await.misconfigured("remove the layer");
        app.post(path).by("alice").json(FORGET).await.misconfigured("remove the layer");
    }
    assert_eq!(app.depot.seen().started, []);
    resume(PATH).await.expect(200);
}
