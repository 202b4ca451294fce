//! The server is killed at random points under load, and started again.

use std::collections::HashMap;
use std::env;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use payouts::{Db, demo};
use permdock_approvals::store::Store;
use permdock_approvals::{
    Backlog, Happening, PostgresStore, SqliteStore, Status, Timestamp, evidence,
};
use permdock_tests::Framework;
use permdock_tests::stores::{export, key};
use tempfile::TempDir;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::app::{Chain, FreshDatabase, PATIENCE, paid, sqlite_url};
use crate::load::{Load, Story};
use crate::process::{Process, serve_if_spawned};
use crate::receiver::{Receiver, audited};

const CALLERS: usize = 6;
/// The test that doubles as the server, whichever the database.
const ENTRY: &str = "kills::on_sqlite";

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn on_sqlite() {
    serve_if_spawned().await;
    let folder = TempDir::new().unwrap();
    let url = sqlite_url(&folder);
    let receiver = Receiver::start();
    let stories = kill_under_load("SQLite", &url, &receiver).await;
    audit("SQLite", &url, &SqliteStore::open(&url).await.unwrap(), &stories, &receiver).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn on_postgres() {
    let database = FreshDatabase::create().await;
    let url = &database.url;
    let receiver = Receiver::start();
    let stories = kill_under_load("Postgres", url, &receiver).await;
    audit("Postgres", url, &PostgresStore::open(url).await.unwrap(), &stories, &receiver).await;
    database.remove().await;
}

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    env::var(name).map_or(default, parse)
}

async fn kill_under_load(label: &str, url: &str, receiver: &Receiver) -> Vec<Story> {
    let (kills, seed) = (setting("PERMDOCK_KILLS", 10), setting("PERMDOCK_SEED", 1));
    let (mut random, load) = (fastrand::Rng::with_seed(seed), Arc::new(Load::new()));
    let mut callers = JoinSet::new();
    for caller in 0..CALLERS {
        let (load, random) = (load.clone(), random.fork());
        callers.spawn(async move { load.run(caller, random).await });
    }
    let start = |life: u64| {
        let framework = if life.is_multiple_of(2) { Framework::Axum } else { Framework::Actix };
        let process = Process::spawn(ENTRY, framework, url, &receiver.server.origin());
        load.origin.send_replace(Some(process.origin.clone()));
        process
    };

    let mut answered = load.answered.subscribe();
    for life in 0..kills {
        // Counted in answers, so that a slow machine gets as far as a fast one.
        let enough = *answered.borrow() + random.usize(1..40);
        let process = start(life);
        let progress = timeout(PATIENCE, answered.wait_for(|count| *count >= enough));
        progress.await.map(drop).expect("the load stalls");
        // Tokio's timer would round this to milliseconds.
        std::thread::sleep(Duration::from_micros(random.u64(..5_000)));
        load.origin.send_replace(None);
        process.kill();
    }

    load.is_ending.store(true, Relaxed);
    let _survivor = start(kills);
    let stories = timeout(PATIENCE, callers.join_all()).await.expect("the load never ends");
    let (cut_off, unavailable) = (load.cut_off.load(Relaxed), load.unavailable.load(Relaxed));
    println!("{label}: {kills} kills (seed {seed}), {cut_off} calls cut off, {unavailable} 503s");
    assert!(cut_off > 0, "no kill met a call");
    stories.into_iter().flatten().collect()
}

async fn audit(label: &str, url: &str, store: &dyn Store, stories: &[Story], receiver: &Receiver) {
    // A minute on, the leases of the servers that were killed have run out.
    let builder =
        Db::open(url).await.unwrap().1.clock(|| Timestamp::now() + Duration::from_secs(60));
    let permdock = audited(builder, &receiver.server.origin()).build().unwrap();
    permdock.flush().await;
    assert_eq!(permdock.health().await.unwrap(), Backlog::default());
    let alice = demo::authenticate(Some(b"Bearer alice"));
    for story in stories {
        let request = permdock.request(&alice, story.id.parse().unwrap()).await.unwrap();
        let verdict = if story.is_approved { Status::Approved } else { Status::Rejected };
        let found = (request.status, request.resolved_by.as_deref(), request.consumed_at.is_some());
        assert_eq!(found, (verdict, Some("bob"), story.is_approved), "{}", story.to);
    }

    let (approved, rejected): (Vec<_>, Vec<_>) = stories.iter().partition(|it| it.is_approved);
    assert!(!approved.is_empty(), "no refund was approved");
    let paid = paid(url).await;
    assert_eq!(paid, sorted(approved.iter().map(|story| &story.to)));

    let chain = Chain::verified(store).await;
    let approved_ids = sorted(approved.iter().map(|story| &story.id));
    assert_eq!(chain.requests(Happening::Asked), sorted(stories.iter().map(|story| &story.id)));
    assert_eq!(chain.requests(Happening::Approved), approved_ids);
    assert_eq!(chain.requests(Happening::Resumed), approved_ids);
    assert_eq!(chain.requests(Happening::Rejected), sorted(rejected.iter().map(|story| &story.id)));

    let signed = evidence::verify(&export(store).await[..], Some(&key('A').public_key()), |_| {});
    assert_eq!(signed.unwrap().totals.records, chain.0.len() as u64);
    let mut recorded = HashMap::<_, Vec<_>>::new();
    for entry in &chain.0 {
        recorded.entry(entry["request"].clone()).or_default().push(entry["type"].clone());
    }
    let (told, repeats) = receiver.stories();
    assert!(told == recorded, "the webhook and the chain differ");
    println!("{label}: every record reached the webhook, with {repeats} repeats");

    println!(
        "{label}: {} verdicts ({} acknowledged), {} refunds ({} acknowledged), {} records verified",
        stories.len(),
        stories.iter().filter(|story| story.is_acknowledged).count(),
        paid.len(),
        stories.iter().filter(|story| story.saw_payment).count(),
        chain.0.len(),
    );
}

fn sorted<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut texts: Vec<_> = texts.map(String::as_str).collect();
    texts.sort_unstable();
    texts
}
