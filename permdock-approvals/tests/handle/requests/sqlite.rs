//! What only a database file can show.

use std::time::Duration;

use permdock_approvals::store::StoreError;
use permdock_approvals::{PermDock, SqliteStore};
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Executor, SqlitePool};
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::requests::policy::*;
use crate::requests::world::{World, answer, approved_refund, asked, resume_refund, url};

fn options(folder: &TempDir) -> SqliteConnectOptions {
    url(folder).parse::<SqliteConnectOptions>().unwrap().create_if_missing(true)
}

async fn single_connection(options: SqliteConnectOptions) -> SqlitePool {
    SqlitePoolOptions::new().max_connections(1).connect_with(options).await.unwrap()
}

async fn handle(pool: &SqlitePool) -> PermDock<All> {
    World::in_memory()
        .builder()
        .store(SqliteStore::new(pool.clone()).await.unwrap())
        .build()
        .unwrap()
}

async fn numbers(pool: &SqlitePool, sql: &'static str) -> Vec<i64> {
    sqlx::query_scalar(sql).fetch_all(pool).await.unwrap()
}

#[tokio::test]
async fn every_step_survives_closing_the_file() {
    let folder = TempDir::new().unwrap();
    let mut pool = single_connection(options(&folder)).await;
    let request = asked(handle(&pool).await.enforce(&alice(), refund::Create, &REFUND).await);
    let mut restart = async || {
        pool.close().await;
        pool = single_connection(options(&folder)).await;
        handle(&pool).await
    };
    assert_eq!(
        answer(restart().await.approve(&finance("bob"), request.id, None).await),
        "approved"
    );
    assert_eq!(resume_refund(&restart().await, &request).await, "runs");
    assert_eq!(resume_refund(&restart().await, &request).await, "approval-consumed");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn instances_that_start_together_migrate_once() {
    for _ in 0..20 {
        let folder = TempDir::new().unwrap();
        let opening =
            (0..8).map(|_| url(&folder)).map(|url| async move { SqliteStore::open(&url).await });
        for opened in opening.collect::<JoinSet<_>>().join_all().await {
            opened.unwrap();
        }
        let pool = single_connection(options(&folder)).await;
        assert_eq!(numbers(&pool, "SELECT version FROM permdock_migrations").await, [1, 2]);
    }
}

#[tokio::test]
async fn a_newer_schema_is_refused() {
    let folder = TempDir::new().unwrap();
    let pool = single_connection(options(&folder)).await;
    handle(&pool).await;
    pool.execute("INSERT INTO permdock_migrations (version) VALUES (999)").await.unwrap();
    let error = SqliteStore::new(pool).await.unwrap_err();
    assert!(matches!(error, StoreError::NewerSchema { found: 999, .. }), "{error}");
}

#[tokio::test]
async fn a_file_that_cannot_be_used_fails_at_start_up() {
    let folder = TempDir::new().unwrap();
    assert!(SqliteStore::open(&format!("{}/missing/folder.db", url(&folder))).await.is_err());
    std::fs::write(options(&folder).get_filename(), "not a database ".repeat(100)).unwrap();
    assert!(SqliteStore::open(&url(&folder)).await.is_err());
}

#[tokio::test]
async fn the_apps_own_migrations_run_before_and_after_ours() {
    let (folder, scripts) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let pool = single_connection(options(&folder)).await;
    let migrate = async |name: &str, sql: &str| {
        std::fs::write(scripts.path().join(name), sql).unwrap();
        Migrator::new(scripts.path()).await.unwrap().run(&pool).await.unwrap();
    };
    migrate("1_requests.sql", "CREATE TABLE requests (id INTEGER);").await;
    let request = approved_refund(&handle(&pool).await).await;
    migrate("2_notes.sql", "CREATE TABLE notes (id INTEGER);").await;
    assert_eq!(resume_refund(&handle(&pool).await, &request).await, "runs");
    assert_eq!(numbers(&pool, "SELECT version FROM _sqlx_migrations ORDER BY 1").await, [1, 2]);
}

/// The `synchronous` levels in force while an approval is given and spent, and then afterwards.
async fn sync_levels(pool: &SqlitePool, permdock: &PermDock<All>) -> [Vec<i64>; 2] {
    let spy = "CREATE TABLE seen (level INTEGER);
               CREATE TRIGGER spy AFTER UPDATE ON permdock_requests
               BEGIN INSERT INTO seen SELECT synchronous FROM pragma_synchronous; END";
    pool.execute(spy).await.unwrap();
    assert_eq!(resume_refund(permdock, &approved_refund(permdock).await).await, "runs");
    [numbers(pool, "SELECT level FROM seen").await, numbers(pool, "PRAGMA synchronous").await]
}

const NORMAL: i64 = 1;
const EXTRA: i64 = 3;

#[tokio::test]
async fn commits_are_synced_on_a_relaxed_pool_which_keeps_its_setting() {
    let folder = TempDir::new().unwrap();
    let pool = single_connection(options(&folder).synchronous(SqliteSynchronous::Normal)).await;
    assert_eq!(sync_levels(&pool, &handle(&pool).await).await, [vec![EXTRA; 2], vec![NORMAL]]);
}

#[tokio::test]
async fn commits_are_synced_on_a_connection_that_was_relaxed_later() {
    let folder = TempDir::new().unwrap();
    let pool = single_connection(options(&folder)).await;
    let permdock = handle(&pool).await;
    pool.execute("PRAGMA synchronous = NORMAL").await.unwrap();
    assert_eq!(sync_levels(&pool, &permdock).await, [vec![EXTRA; 2], vec![NORMAL]]);
}

#[tokio::test]
async fn a_resume_that_times_out_on_a_locked_file_is_not_spent_later() {
    let folder = TempDir::new().unwrap();
    let pool = single_connection(options(&folder).busy_timeout(Duration::from_secs(60))).await;
    let (patient, store) = (handle(&pool).await, SqliteStore::new(pool).await.unwrap());
    let hasty = World::in_memory().builder().store(store).deadline(Duration::from_millis(200));
    let request = approved_refund(&patient).await;

    let other_process = single_connection(options(&folder)).await;
    let lock = other_process.begin_with("BEGIN IMMEDIATE").await.unwrap();
    assert_eq!(resume_refund(&hasty.build().unwrap(), &request).await, "unavailable");
    lock.rollback().await.unwrap();
    assert_eq!(resume_refund(&patient, &request).await, "runs");
}

#[tokio::test]
async fn a_closed_pool_is_an_outage() {
    let folder = TempDir::new().unwrap();
    let pool = single_connection(options(&folder)).await;
    let permdock = handle(&pool).await;
    let request = approved_refund(&permdock).await;
    pool.close().await;
    assert_eq!(resume_refund(&permdock, &request).await, "unavailable");
}
