//! The store beside the app's own pool, and under a role with few rights.

use std::sync::Arc;

use permdock_approvals::{PostgresStore, SqliteStore};
use permdock_tests::database::{PostgresDatabase, SqliteFile};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{AssertSqlSafe, Database, Executor, Pool, SqlitePool};
use tokio::sync::Barrier;

use crate::stores::bank::*;

pub async fn cycle(bank: Bank, number: usize) {
    let teller = person(&number.to_string(), "acme", Role::Teller);
    let request = asked(bank.enforce(&teller, money::Send, &5).await);
    bank.approve(&manager(0), request.id, None).await.unwrap();
    bank.resume(&teller, money::Send, &5, request.token).await.unwrap();
}

/// Fifteen handlers take turns at holding all of the pool's five connections while they enforce.
async fn handlers_hold_the_whole_pool<DB: Database>(bank: Bank, pool: Pool<DB>) {
    let all_held = Arc::new(Barrier::new(5));
    let handlers = together(15, |number| {
        let (bank, pool, all_held) = (bank.clone(), pool.clone(), Arc::clone(&all_held));
        async move {
            let _transaction = pool.begin().await.unwrap();
            all_held.wait().await;
            cycle(bank, number).await;
        }
    });
    assert_eq!(handlers.await.len(), 15);
}

#[tokio::test(flavor = "multi_thread")]
async fn handlers_in_transactions_do_not_starve_a_sqlite_store() {
    let file = SqliteFile::create().await;
    let pool = SqlitePoolOptions::new().max_connections(5).connect(&file.url).await.unwrap();
    handlers_hold_the_whole_pool(bank(SqliteStore::new(pool.clone()).await.unwrap()), pool).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn handlers_in_transactions_do_not_starve_a_postgres_store() {
    let database = PostgresDatabase::create().await;
    let pool = PgPoolOptions::new().max_connections(5).connect(&database.url).await.unwrap();
    handlers_hold_the_whole_pool(bank(PostgresStore::new(pool.clone()).await.unwrap()), pool).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_database_in_memory_answers_eight_callers() {
    let private = SqliteConnectOptions::new().in_memory(true);
    let private = SqlitePoolOptions::new().max_connections(1).connect_with(private).await.unwrap();
    let shared = SqlitePool::connect("sqlite::memory:").await.unwrap();
    for store in [
        SqliteStore::open("sqlite::memory:").await,
        SqliteStore::new(shared).await,
        SqliteStore::new(private).await,
    ] {
        let store = store.unwrap();
        let bank = bank(store.clone());
        together(8, |number| cycle(bank.clone(), number)).await;
        assert_eq!(evidence(&store).await, 8 * 4);
    }
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_role_that_cannot_create_tables_opens_a_current_schema_with_the_pools_hooks() {
    let database = PostgresDatabase::create().await;
    database.store().await;
    let owner = database.pool().await;
    owner.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC").await.unwrap();
    let role = format!("permdock_test_{}", fastrand::u64(..));
    let grant = format!(
        "CREATE ROLE {role}; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}"
    );
    owner.execute(AssertSqlSafe(grant)).await.unwrap();

    let assume = format!("SET ROLE {role}");
    let pool = PgPoolOptions::new().after_connect(move |connection, _| {
        let assume = AssertSqlSafe(assume.clone());
        Box::pin(async move { connection.execute(assume).await.map(drop) })
    });
    let pool = pool.connect_lazy_with(database.url.parse::<PgConnectOptions>().unwrap());
    let bank = bank(PostgresStore::new(pool).await.unwrap());
    cycle(bank.clone(), 0).await;
    bank.flush().await;
    assert_eq!(bank.health().await.unwrap().unsealed, 0);

    owner.execute(AssertSqlSafe(format!("DROP OWNED BY {role}"))).await.unwrap();
    assert!(bank.health().await.unwrap_err().to_string().contains("permission denied"));
    owner.execute(AssertSqlSafe(format!("DROP ROLE {role}"))).await.unwrap();
}
