//! What notifiers are told, and that they cannot harm a call.

use std::collections::HashSet;

use permdock_approvals::Happening::{self, *};
use permdock_approvals::{
    ApprovalEvent, BoxError, Leaver, Notifier, Request, SqliteStore, Status, async_trait,
};
use permdock_tests::stores::until;
use permdock_tests::{Clock, FaultyStore, Health, logs, run_case};
use tempfile::TempDir;

use crate::notifications::support::{Recorder, ann, approve, ask, builder, lead, recorder, run};

fn story(events: &[ApprovalEvent], request: &Request) -> Vec<Happening> {
    let own = events.iter().filter(|event| event.request.id == request.id);
    own.inspect(|event| assert_eq!(event.token, request.token)).map(|event| event.kind).collect()
}

#[test]
fn each_change_is_told_once_in_order_under_its_token() {
    run_case(async {
        let (clock, (recorder, recording)) = (Clock::default(), recorder());
        let permdock = builder(&clock).notifier(recorder).build().unwrap();
        let used = run(&permdock, 1).await;

        let rejected = ask(&permdock, 2).await;
        permdock.reject(&lead("lee"), rejected.id, None).await.unwrap();
        let again = permdock.repeat(&ann(), rejected.id).await.unwrap();
        permdock.cancel(&ann(), again.id).await.unwrap();

        let (lapsed, undone) = (ask(&permdock, 3).await, ask(&permdock, 4).await);
        permdock.approve(&lead("lee"), lapsed.id, None).await.unwrap();
        approve(&permdock, &undone).await;
        assert_eq!(permdock.void_signatures_of(&Leaver::new("lee")).await.unwrap(), 2);
        for (time, due) in [("4m 59s", 0), ("1s", 1), ("4m 59s", 0), ("1s", 1), ("1h", 0)] {
            clock.advance(time);
            assert_eq!(permdock.sweep().await.unwrap(), due);
        }

        drop(permdock);
        let events = recording.all().await;
        assert_eq!(story(&events, &used), [Asked, Signed, Signed, Approved, Resumed]);
        assert_eq!(story(&events, &rejected), [Asked, Rejected]);
        assert_eq!(story(&events, &again), [Asked, Cancelled]);
        assert_eq!(again.token, rejected.token);
        assert_eq!(story(&events, &lapsed), [Asked, Signed, Voided, Escalated, Expired]);
        assert_eq!(story(&events, &undone), [Asked, Signed, Signed, Approved, Voided, Cancelled]);
        assert_eq!(events.iter().map(|event| &event.id).collect::<HashSet<_>>().len(), 20);
        let last = events.iter().find(|event| event.kind == Expired).unwrap();
        assert_eq!((last.at, last.request.status), (lapsed.expires_at, Status::Expired));
        assert_eq!(last.link, None);
    });
}

#[test]
fn what_changes_nothing_is_not_told() {
    run_case(async {
        let (store, (recorder, recording)) = (<FaultyStore>::default(), recorder());
        let builder = builder(&Clock::default()).store(store.clone()).notifier(recorder);
        let permdock = builder.inbox_url("https://app.example/approvals/").build().unwrap();
        let request = ask(&permdock, 1).await;
        assert_eq!(ask(&permdock, 1).await.id, request.id);
        permdock.approve(&ann(), request.id, None).await.unwrap_err();
        store.writes.set(Health::Down("the disk is full"));
        permdock.approve(&lead("lee"), request.id, None).await.unwrap_err();

        drop(permdock);
        let events = recording.all().await;
        assert_eq!(story(&events, &request), [Asked]);
        let link = format!("https://app.example/approvals?request={}", request.id);
        assert_eq!(events[0].link, Some(link));
    });
}

#[test]
fn two_sweepers_on_one_file_tell_of_each_thing_once() {
    run_case(async {
        let (clock, folder) = (Clock::default(), TempDir::new().unwrap());
        let url = format!("sqlite://{}", folder.path().join("approvals.db").display());
        let open = async |recorder: Recorder| {
            let store = SqliteStore::open(&url).await.unwrap();
            builder(&clock).store(store).notifier(recorder).build().unwrap()
        };
        let (recorder, recording) = recorder();
        let (one, other) = (open(recorder.clone()).await, open(recorder).await);
        let mut requests = Vec::new();
        for build in 0..10 {
            requests.push(ask(&one, build).await);
        }
        for due in [10, 10, 0] {
            // Or the leases of events that are under way would run out.
            tokio::join!(one.flush(), other.flush());
            clock.advance("5m");
            let (first, second) = tokio::join!(one.sweep(), other.sweep());
            assert_eq!(first.unwrap() + second.unwrap(), due);
        }

        drop((one, other));
        let events = recording.all().await;
        for request in &requests {
            assert_eq!(story(&events, request), [Asked, Escalated, Expired]);
        }
    });
}

/// Stalls until the sender is dropped.
struct Stuck(tokio::sync::watch::Receiver<()>, Recorder);

#[async_trait]
impl Notifier for Stuck {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        _ = self.0.clone().changed().await;
        self.1.notify(event).await
    }
}

struct Broken(Recorder);

#[async_trait]
impl Notifier for Broken {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        self.0.notify(event).await?;
        assert_ne!(event.kind, Signed, "this notifier panics on purpose");
        Err("the chat server is away".into())
    }

    fn pauses(&self) -> &[std::time::Duration] {
        &[]
    }
}

#[test]
fn a_stuck_failing_or_panicking_notifier_holds_up_nothing_else() {
    run_case(async {
        let (release, gate) = tokio::sync::watch::channel(());
        let ((stuck, late), (broken, offered)) = (recorder(), recorder());
        let builder = builder(&Clock::default()).notifier(Stuck(gate, stuck));
        let request = run(&builder.notifier(Broken(broken)).build().unwrap(), 1).await;

        let whole = [Asked, Signed, Signed, Approved, Resumed];
        until("the failures", async || logs::lines_with("the chat server is away").len() == 3)
            .await;
        drop(release);
        assert_eq!(story(&offered.all().await, &request), whole);
        assert_eq!(story(&late.all().await, &request), whole);
    });
}

#[test]
fn a_stuck_notifier_loses_nothing_however_far_behind_it_is() {
    run_case(async {
        let ((release, gate), (recorder, recording)) =
            (tokio::sync::watch::channel(()), recorder());
        let permdock = builder(&Clock::default()).notifier(Stuck(gate, recorder)).build().unwrap();
        for build in 0..830 {
            run(&permdock, build).await;
        }
        drop((permdock, release));
        assert_eq!(recording.all().await.len(), 830 * 5);
    });
}
