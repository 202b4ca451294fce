//! A call that spends an approval runs to its end, with or without its client.

use futures_util::FutureExt;
use permdock_tests::{Framework, Health, on_both};

use super::depot::Running;
use super::socket::{LABEL, Sending};

on_both! {
    an_approved_handler_finishes_and_a_shutdown_awaits_it,
    a_call_that_is_dropped_during_its_write_still_runs,
    a_call_without_an_approval_is_cancelled,
}

const ROUTES: [&str; 4] = ["/parcels/1/ship", "/layer/1/ship", "/layer/1/twice", "/guarded/1"];

async fn an_approved_handler_finishes_and_a_shutdown_awaits_it(framework: Framework) {
    let app = Running::start(framework).await;
    let depot = &app.depot;
    for (path, finished) in ROUTES.into_iter().chain(["/unspent/1"]).zip(1..) {
        let ask = app.approved(path, LABEL).await;
        depot.work.set(Health::Held);
        let call = Sending::whole(&app, path, Some(&ask), LABEL).await;
        depot.work.is_holding().await;
        call.hang_up(depot).await;
        assert!(depot.permdock.shutdown().now_or_never().is_none(), "{path}");
        depot.work.set(Health::Up);
        depot.permdock.shutdown().await;
        assert_eq!((depot.seen().finished, depot.seen().cut_short), (finished, 0), "{path}");
        depot.change(|_| {});
    }
}

async fn a_call_that_is_dropped_during_its_write_still_runs(framework: Framework) {
    let app = Running::start(framework).await;
    let depot = &app.depot;
    for (path, finished) in ROUTES.into_iter().zip(1..) {
        let ask = app.approved(path, LABEL).await;
        depot.store.writes.set(Health::Held);
        let call = Sending::whole(&app, path, Some(&ask), LABEL).await;
        depot.store.writes.is_holding().await;
        call.hang_up(depot).await;
        depot.store.writes.set(Health::Up);
        depot.permdock.shutdown().await;
        assert_eq!(depot.seen().finished, finished, "{path}");
        assert!(app.is_spent(&ask).await);
        depot.change(|_| {});
    }
}

async fn a_call_without_an_approval_is_cancelled(framework: Framework) {
    let app = Running::start(framework).await;
    let depot = &app.depot;
    depot.work.set(Health::Held);
    for (path, calls) in
        ["/parcels/1/note", "/layer/1/note", "/parcels/1/weigh"].into_iter().zip(1..)
    {
        let call = Sending::whole(&app, path, None, LABEL).await;
        depot.until(|seen| seen.started.len() == calls).await;
        call.hang_up(depot).await;
        depot.until(|seen| seen.cut_short == calls).await;
    }
    // The work is still held, so this would hang if it waited for any of them.
    depot.permdock.shutdown().await;
    assert_eq!(depot.seen().finished, 0);
}
