//! Each committed change reaches each notifier, whichever instance made it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use permdock_approvals::Happening::{Approved, Asked, Resumed, Signed};
use permdock_approvals::store::Round;
use permdock_approvals::{Backlog, DecisionEvent, Notifier, Retry};
use permdock_tests::run_case;
use permdock_tests::stores::until;
use sqlx::Connection;

use crate::journal::site::{Inbox, Site, ask};
use crate::stores::bank::*;

on_every_site!(
    a_job_that_asks_and_exits_is_told_of_by_a_later_instance,
    instances_share_the_events_and_keep_each_requests_order,
    a_failing_event_is_retried_for_hours_holds_up_only_its_request_and_is_kept,
    the_events_that_a_dead_instance_had_taken_are_taken_over,
    two_notifiers_of_one_type_each_get_everything,
);

async fn a_job_that_asks_and_exits_is_told_of_by_a_later_instance(site: Site) {
    // The server has run before, and is down now.
    site.store().await.subscribe(&Inbox::new().name(), i64::MAX).await.unwrap();
    let request = ask(&site.instance().await.build().unwrap(), 5).await;

    let inbox = Inbox::new();
    let _server = site.instance().await.notifier(inbox.clone()).build().unwrap();
    until("the delivery", async || inbox.story(&request) == [Asked]).await;
    assert_eq!(inbox.of(&request)[0].request.detail, request.detail);
}

async fn instances_share_the_events_and_keep_each_requests_order(site: Site) {
    let inbox = Inbox::new();
    let start = async || site.instance().await.notifier(inbox.clone()).build().unwrap();
    let (banks, mut requests) = ([start().await, start().await], Vec::new());
    for amount in 0..20 {
        let request = ask(&banks[amount % 2], amount as u64).await;
        banks[(amount + 1) % 2].approve(&manager(0), request.id, None).await.unwrap();
        requests.push(request);
    }
    until("the deliveries", async || banks[0].health().await.unwrap() == Backlog::default()).await;
    for request in &requests {
        assert_eq!(inbox.story(request), [Asked, Signed, Approved]);
    }
}

async fn a_failing_event_is_retried_for_hours_holds_up_only_its_request_and_is_kept(site: Site) {
    let is_mended = Arc::new(AtomicBool::new(false));
    let (mended, first) = (Arc::clone(&is_mended), Mutex::new(None));
    let inbox = Inbox::refusing(move |event| {
        let is_first = *first.lock().unwrap().get_or_insert(event.id.clone()) == event.id;
        let busy = || Retry::After(Duration::from_secs(600), "the chat is busy".into()).into();
        (is_first && !mended.load(SeqCst)).then(busy)
    });
    let bank = site.instance().await.notifier(inbox.clone()).build().unwrap();
    let stuck = approved(&bank, 5).await;
    bank.resume(&teller(), money::Send, &5, stuck.token).await.unwrap();
    bank.flush().await;
    let other = approved(&bank, 6).await;
    site.clock.advance("9m");
    bank.flush().await;
    assert_eq!(inbox.story(&other), [Asked, Signed, Approved]);
    assert_eq!(inbox.story(&stuck), [Asked]);

    for pause in ["1m", "10m", "10m", "10m", "10m", "30m", "2h", "5h", "8h"] {
        site.clock.advance(pause);
        bank.flush().await;
    }
    assert_eq!((inbox.story(&stuck), bank.dropped_events()), (vec![Asked; 10], 0));
    site.clock.advance("10h");
    bank.flush().await;
    assert_eq!(inbox.story(&stuck)[10..], [Asked, Signed, Approved, Resumed]);
    assert_eq!((bank.health().await.unwrap().given_up, bank.dropped_events()), (1, 1));

    is_mended.store(true, SeqCst);
    assert_eq!(bank.redeliver().await.unwrap(), 1);
    bank.flush().await;
    let events = inbox.of(&stuck);
    assert_eq!((events.len(), events.last()), (15, events.first()));
    assert_eq!(bank.health().await.unwrap().given_up, 0);
}

async fn the_events_that_a_dead_instance_had_taken_are_taken_over(site: Site) {
    let (store, inbox) = (site.store().await, Inbox::new());
    store.subscribe(&inbox.name(), i64::MAX).await.unwrap();
    let request = approved(&site.instance().await.build().unwrap(), 5).await;
    let now = site.clock.now().as_millisecond();
    let round = Round { notifier: &inbox.name(), fates: &[], limit: 9, now, until: now + 60_000 };
    assert_eq!(store.deliver(round).await.unwrap().len(), 1);

    let bank = site.instance().await.notifier(inbox.clone()).build().unwrap();
    bank.flush().await;
    assert_eq!(inbox.story(&request), []);
    site.clock.advance("1m");
    bank.flush().await;
    assert_eq!(inbox.story(&request), [Asked, Signed, Approved]);
}

async fn two_notifiers_of_one_type_each_get_everything(site: Site) {
    let (one, other) = (Inbox::new(), Inbox::new());
    let bank = site.instance().await.notifier(one.clone()).notifier(other.clone()).build().unwrap();
    let request = approved(&bank, 5).await;
    bank.flush().await;
    assert_eq!((one.of(&request).len(), one.of(&request)), (3, other.of(&request)));
}

#[test]
fn what_is_consumed_in_a_transaction_is_told_only_if_that_commits() {
    run_case(async {
        let (site, inbox, tess) = (Site::on_sqlite().await, Inbox::new(), teller());
        let bank = site.instance().await.notifier(inbox.clone()).build().unwrap();
        let (request, mut connection) = (approved(&bank, 5).await, site.connection().await);
        for (commits, told) in [(false, 3), (true, 4)] {
            let claim = bank.claim(&tess, money::Send, &5, Some(request.token)).await.unwrap();
            let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await.unwrap();
            claim.consume(&mut transaction).await.unwrap();
            match commits {
                true => transaction.commit().await.unwrap(),
                false => transaction.rollback().await.unwrap(),
            }
            bank.flush().await;
            assert_eq!(inbox.story(&request), [Asked, Signed, Approved, Resumed][..told]);
        }
    });
}

#[test]
fn an_async_sink_uses_the_apps_pool_and_a_shutdown_waits_for_it() {
    run_case(async {
        let pool = sqlx::sqlite::SqlitePoolOptions::new().max_connections(1);
        let pool = pool.connect("sqlite::memory:").await.unwrap();
        sqlx::query("CREATE TABLE log (permission TEXT)").execute(&pool).await.unwrap();
        let own = pool.clone();
        let sink = async move |event: &DecisionEvent| {
            sqlx::query("INSERT INTO log VALUES ($1)").bind(event.permission).execute(&own).await?;
            Ok(())
        };
        let bank = Site::in_memory().instance().await.async_sink(sink).build().unwrap();
        for amount in 0..30 {
            ask(&bank, amount).await;
        }
        bank.shutdown().await;
        assert_eq!(sqlx::query("SELECT 1 FROM log").fetch_all(&pool).await.unwrap().len(), 30);
    });
}
