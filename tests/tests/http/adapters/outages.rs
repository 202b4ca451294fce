//! An outage is a 503: no handler runs, and no approval is spent.

use std::time::Duration;

use permdock_tests::lab::Lab;
use permdock_tests::{Framework, Health, Payouts, logs, on_both};
use sqlx::Executor;

on_both! {
    a_resume_survives_each_dependency_failing,
    a_store_outage_stops_only_what_needs_the_store,
    the_cause_is_logged_as_text_and_never_sent,
    a_resume_survives_a_locked_database,
    a_failed_write_gives_its_approval_back,
}

const FAULTS: [Health; 2] = [Health::Down("disk on fire"), Health::Hanging];

async fn a_resume_survives_each_dependency_failing(framework: Framework) {
    let (lab, app) = Lab::start_with(framework, |it| it.deadline(Duration::from_millis(20)));
    let publish = || app.post("/docs/1/publish").by("alice");
    let ask = app.approved(publish(), &["bob"]).await;
    for dependency in [&lab.authentication, &lab.loader, &lab.store.reads, &lab.store.writes] {
        for fault in FAULTS {
            dependency.set(fault);
            publish().resuming(&ask).await.blank(503);
        }
        dependency.set(Health::Up);
    }
    assert_eq!(lab.runs(), 0);
    publish().resuming(&ask).await.expect(200);
}

async fn a_store_outage_stops_only_what_needs_the_store(framework: Framework) {
    let (lab, app) = Lab::start_with(framework, |it| it.deadline(Duration::from_millis(20)));
    let ask = app.post("/run").by("alice").await.ask();
    for fault in FAULTS {
        lab.store.writes.set(fault);
        for call in [app.post("/run/new").by("alice"), app.approve(&ask).by("bob")] {
            call.await.blank(503);
        }
        lab.store.reads.set(fault);
        for call in [app.get("/approvals/pending"), app.get("/approvals/mine"), app.request(&ask)] {
            call.by("bob").await.blank(503);
        }
        app.get("/docs/1").by("alice").await.expect(200);
        app.post("/run").by("victor").await.denied("no-grant");
        lab.store.reads.set(Health::Up);
    }
    assert_eq!(app.get("/approvals/pending").by("bob").await.ids(), [&ask.id]);
    assert_eq!(lab.runs(), FAULTS.len());
}

async fn the_cause_is_logged_as_text_and_never_sent(framework: Framework) {
    let (lab, app) = Lab::start(framework);
    lab.loader.set(Health::Down("password hunter2 refused"));
    let marker = format!("hostile-{}", framework.name());
    let answer = app.get(&format!("/docs/{marker}%0Aforged%1B%5B2J")).by("alice").await.blank(503);
    assert!(!answer.text.contains("hunter2"), "{}", answer.text);

    let [line] = &logs::lines_with(&marker)[..] else { panic!("one line is logged") };
    assert!(line.contains("hunter2") && line.contains("forged"), "{line}");
    assert!(!line.contains(char::is_control), "{line:?}");
}

async fn a_resume_survives_a_locked_database(framework: Framework) {
    let app = Payouts::start(framework).await;
    let impatient = app.another(framework, |it| it.deadline(Duration::from_millis(200))).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;

    let mut lock = app.database().await;
    lock.execute("BEGIN IMMEDIATE").await.unwrap();
    impatient.refund(250).by("alice").resuming(&ask).await.blank(503);
    lock.execute("ROLLBACK").await.unwrap();

    // The abandoned write must neither land late nor keep the file locked.
    assert_eq!(app.refunds_paid().await, 0);
    app.refund(250).by("alice").resuming(&ask).await.expect(201);
    assert_eq!(app.refunds_paid().await, 1);
}

async fn a_failed_write_gives_its_approval_back(framework: Framework) {
    let app = Payouts::start(framework).await;
    let ask = app.approved(app.refund(250).by("alice"), &["bob"]).await;
    let mut database = app.database().await;
    let refuse =
        "CREATE TRIGGER refuse BEFORE INSERT ON refunds BEGIN SELECT RAISE(ABORT, 'no'); END";
    database.execute(refuse).await.unwrap();
    app.refund(250).by("alice").resuming(&ask).await.expect(503);
    database.execute("DROP TRIGGER refuse").await.unwrap();

    app.refund(250).by("alice").resuming(&ask).await.expect(201);
    app.refund(250).by("alice").resuming(&ask).await.expect(403);
    assert_eq!(app.refunds_paid().await, 1);
}
