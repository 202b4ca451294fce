//! `wait`, on Tokio's paused time, so that every duration is exact and none is spent.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use permdock_approvals::{PermDock, Request, RequestError, Status};
use permdock_tests::lab::{Lab, on_axum};
use permdock_tests::{Clock, FaultyStore, Health};
use tokio::time::{Instant, sleep, timeout};
use tower::ServiceExt;

use crate::notifications::support::{All, ann, approve, ask, builder, developer, lead};

const MINUTE: Duration = Duration::from_secs(60);
/// Falls between two rechecks of the store.
const SOON: Duration = Duration::from_millis(2_500);

/// A handle whose clock follows Tokio's, and how often it has read that clock.
fn handle(store: &FaultyStore) -> (PermDock<All>, Arc<AtomicUsize>) {
    let (clock, start, readings) =
        (Clock::default(), Instant::now(), Arc::<AtomicUsize>::default());
    let counter = Arc::clone(&readings);
    let builder = builder(&clock).store(store.clone()).clock(move || {
        counter.fetch_add(1, SeqCst);
        clock.now() + start.elapsed()
    });
    (builder.build().unwrap(), readings)
}

async fn wait(
    permdock: &PermDock<All>,
    request: &Request,
    longest: Duration,
) -> (Status, Duration) {
    let start = Instant::now();
    (permdock.wait(&ann(), request.id, longest).await.unwrap().status, start.elapsed())
}

async fn soon<T>(change: impl Future<Output = T>) -> T {
    sleep(SOON).await;
    change.await
}

#[tokio::test(start_paused = true)]
async fn a_verdict_or_a_cancellation_wakes_at_once() {
    let ((permdock, _), lee, ann) = (handle(&FaultyStore::default()), lead("lee"), ann());
    let request = ask(&permdock, 1).await;
    let waiter = |longest| wait(&permdock, &request, longest);
    let (first, second, impatient, ()) = tokio::join!(
        waiter(MINUTE),
        waiter(MINUTE),
        waiter(SOON / 2),
        soon(approve(&permdock, &request))
    );
    assert_eq!([first, second], [(Status::Approved, SOON); 2]);
    assert_eq!(impatient, (Status::Pending, SOON / 2));
    assert_eq!(waiter(MINUTE).await, (Status::Approved, Duration::ZERO));

    let request = ask(&permdock, 2).await;
    let reject = soon(permdock.reject(&lee, request.id, None));
    assert_eq!(tokio::join!(wait(&permdock, &request, MINUTE), reject).0, (Status::Rejected, SOON));

    let request = ask(&permdock, 3).await;
    let cancel = soon(permdock.cancel(&ann, request.id));
    assert_eq!(
        tokio::join!(wait(&permdock, &request, MINUTE), cancel).0,
        (Status::Cancelled, SOON)
    );
}

#[tokio::test(start_paused = true)]
async fn a_signature_short_of_the_quorum_does_not_end_the_wait() {
    let ((permdock, _), lee) = (handle(&FaultyStore::default()), lead("lee"));
    let request = ask(&permdock, 1).await;
    let sign = soon(permdock.approve(&lee, request.id, None));
    let (waited, signed) = tokio::join!(wait(&permdock, &request, MINUTE), sign);
    assert_eq!((waited, signed.unwrap().approvals.len()), ((Status::Pending, MINUTE), 1));
}

#[tokio::test(start_paused = true)]
async fn expiry_wakes_on_time_without_a_sweep() {
    let (permdock, _) = handle(&FaultyStore::default());
    let request = ask(&permdock, 1).await;
    let waited = soon(wait(&permdock, &request, Duration::MAX)).await;
    assert_eq!(waited, (Status::Expired, 10 * MINUTE - SOON));
}

#[tokio::test(start_paused = true)]
async fn no_wait_outlasts_a_quarter_of_an_hour() {
    let permdock = builder(&Clock::default()).build().unwrap();
    let request = ask(&permdock, 1).await;
    assert_eq!(wait(&permdock, &request, Duration::MAX).await, (Status::Pending, 15 * MINUTE));
    assert_eq!(wait(&permdock, &request, Duration::ZERO).await, (Status::Pending, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn waiting_is_not_a_tight_poll() {
    let (permdock, readings) = handle(&FaultyStore::default());
    let request = ask(&permdock, 1).await;
    readings.store(0, SeqCst);
    wait(&permdock, &request, MINUTE).await;
    // Every read of the store checks expiry against the clock, so this bounds the reads. The
    // sweep reads the clock once a second too.
    assert!(readings.load(SeqCst) <= 70 + 60, "{readings:?}");
}

#[tokio::test(start_paused = true)]
async fn a_verdict_through_another_handle_is_noticed_at_the_next_recheck() {
    let store = FaultyStore::default();
    let ((here, _), (there, _)) = (handle(&store), handle(&store));
    let request = ask(&here, 1).await;
    let (waited, ()) = tokio::join!(wait(&here, &request, MINUTE), soon(approve(&there, &request)));
    assert_eq!(waited, (Status::Approved, Duration::from_secs(4)));
}

#[tokio::test(start_paused = true)]
async fn a_stranger_or_an_outage_ends_the_wait_with_an_error() {
    let (store, start) = (FaultyStore::default(), Instant::now());
    let ((permdock, _), ann) = (handle(&store), ann());
    let request = ask(&permdock, 1).await;
    let hidden = permdock.wait(&developer("sam"), request.id, MINUTE).await;
    assert!(matches!(hidden, Err(RequestError::NotFound)) && start.elapsed().is_zero());

    let fail = soon(async { store.reads.set(Health::Down("no connection")) });
    let (waited, ()) = tokio::join!(permdock.wait(&ann, request.id, MINUTE), fail);
    assert!(matches!(waited, Err(RequestError::Unavailable(_))), "{waited:?}");
}

#[test]
fn finished_and_abandoned_waits_leave_nothing_behind() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    let permdock = builder(&Clock::default()).build().unwrap();
    let requests = Vec::from_iter((0..50).map(|build| runtime.block_on(ask(&permdock, build))));
    let wait_on = |requests: &[Request]| {
        runtime.block_on(async {
            for request in requests {
                wait(&permdock, request, SOON).await;
                timeout(SOON, wait(&permdock, request, MINUTE)).await.unwrap_err();
            }
        });
    };
    // The first wait allocates the table itself.
    wait_on(&requests[..1]);
    assert_eq!(allocation_counter::measure(|| wait_on(&requests)).bytes_current, 0);
}

#[tokio::test(start_paused = true)]
async fn the_periodic_sweep_outlives_an_outage() {
    let store = FaultyStore::default();
    let (permdock, _) = handle(&store);
    ask(&permdock, 1).await;
    store.reads.set(Health::Down("no connection"));
    let sweeper = tokio::spawn(permdock.clone().sweep_every(MINUTE));
    sleep(11 * MINUTE + SOON).await;
    store.reads.set(Health::Up);
    sleep(MINUTE).await;
    assert!(!sweeper.is_finished());
    assert_eq!(permdock.sweep().await.unwrap(), 0);
}

/// Without a socket, which paused time would outrun. Both adapters share the parsing.
#[tokio::test(start_paused = true)]
async fn the_route_clamps_its_wait() {
    let lab = Lab::new(|builder| builder);
    let app = on_axum::routes().with_state(lab).unwrap();
    let send = async |request: axum::http::request::Builder| {
        let request = request.header("authorization", "Bearer alice");
        let response = app.clone().oneshot(request.body(axum::body::Body::empty()).unwrap()).await;
        let body = axum::body::to_bytes(response.unwrap().into_body(), usize::MAX).await;
        serde_json::from_slice::<serde_json::Value>(&body.unwrap()).unwrap()
    };
    let asked = send(axum::http::Request::post("/run")).await;
    let id = asked["approval"]["id"].as_str().unwrap();
    for (query, seconds) in [
        ("", 0),
        ("wait=7", 7),
        ("wait=0", 1),
        ("wait=-99999999999999999999", 1),
        ("wait=901", 900),
        ("wait=99999999999999999999", 900),
    ] {
        let start = Instant::now();
        let request = send(axum::http::Request::get(format!("/approvals/{id}?{query}"))).await;
        assert_eq!(request["status"], "pending");
        assert_eq!(start.elapsed(), Duration::from_secs(seconds), "{query}");
    }
}
