//! The SQLite store.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use sqlx::pool::PoolConnection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow};
use sqlx::{Sqlite, SqliteConnection, SqlitePool};

use super::connections::{Sharing, Source, beside};
use super::database::Database;
use super::driver::{Connection, Rows, Statement, driver};
use super::{Dialect, migrations, store};
use crate::store::StoreError;

/// Together, the five seconds that SQLite waits for any other lock.
const OPEN_RETRIES: u32 = 250;
const OPEN_PAUSE: Duration = Duration::from_millis(20);

/// Keeps requests in SQLite, in tables whose names start with `permdock_`.
///
/// Several processes may share the file. The store opens connections of its own with the pool's
/// settings and hooks, and syncs every commit to disk, so a power cut cannot bring a spent approval
/// back.
#[derive(Clone)]
pub struct SqliteStore {
    database: Arc<Database>,
}

impl SqliteStore {
    /// Opens a URL such as `sqlite://approvals.db`, creating the file when it is missing.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let options = url.parse::<SqliteConnectOptions>()?;
        let options = options.create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
        // An in-memory database would vanish with its last connection.
        let pool = SqlitePoolOptions::new().idle_timeout(None).max_lifetime(None);
        let pool = pool.test_before_acquire(false);
        let mut retries = 0..OPEN_RETRIES;
        loop {
            match pool.clone().connect_with(options.clone()).await {
                // SQLite does not wait for the lock that switching a new file to WAL takes.
                Err(error) if is_busy(&error) && retries.next().is_some() => {
                    tokio::time::sleep(OPEN_PAUSE).await;
                }
                connected => return Self::new(connected?).await,
            }
        }
    }

    /// Uses the database of the app's pool, and creates or migrates the tables.
    pub async fn new(pool: SqlitePool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.migrate().await?.into() })
    }

    /// Uses a database whose [`migrations`](Self::migrations) have been run, and changes no table.
    pub async fn migrated(pool: SqlitePool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.migrated().await?.into() })
    }

    /// Opens the schema of this or an earlier release as it is, only to export its evidence.
    pub async fn for_export(pool: SqlitePool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.for_export().await?.into() })
    }

    /// The SQL that creates or upgrades the tables, one script for each version in order, for teams
    /// that run their own migrations. Released scripts never change.
    pub fn migrations() -> Vec<String> {
        migrations::scripts(DIALECT.migrations).collect()
    }
}

store!(SqliteStore);
driver!(Sqlite, SqliteConnection, SqliteRow, |_| &DIALECT);

async fn database(pool: SqlitePool) -> Result<Database, StoreError> {
    let without_a_file = "SELECT 1 FROM pragma_database_list WHERE name = 'main' AND file = ''";
    let is_in_memory = !pool.acquire().await?.script(without_a_file).await?.is_empty();
    Ok(Database::new(Location { pool, is_in_memory }, &DIALECT))
}

struct Location {
    pool: SqlitePool,
    /// Another connection might then open another database, so the pool's are used, one at a time.
    is_in_memory: bool,
}

#[async_trait]
impl Source for Location {
    async fn connect(&self) -> sqlx::Result<Box<dyn Connection>> {
        if !self.is_in_memory {
            return Ok(Box::new(beside(&self.pool, (*self.pool.connect_options()).clone()).await?));
        }
        // As a task, since a pool closes a connection whose acquisition is dropped halfway.
        let acquired =
            tokio::spawn(self.pool.acquire()).await.or(Err(sqlx::Error::WorkerCrashed))?;
        Ok(Box::new(Lent(Some(acquired?))))
    }

    fn is_closed(&self) -> bool {
        self.pool.is_closed()
    }

    fn sharing(&self) -> Sharing {
        let size = self.pool.options().get_max_connections();
        if self.is_in_memory { Sharing::App } else { Sharing::Nobody(size) }
    }
}

/// A connection of the app's pool, which goes back without a transaction that was left open.
struct Lent(Option<PoolConnection<Sqlite>>);

#[async_trait]
impl Connection for Lent {
    async fn rows(&mut self, statement: Statement<'_>) -> sqlx::Result<Rows> {
        self.0.as_mut().ok_or(sqlx::Error::PoolClosed)?.rows(statement).await
    }

    async fn script(&mut self, sql: &str) -> sqlx::Result<Rows> {
        self.0.as_mut().ok_or(sqlx::Error::PoolClosed)?.script(sql).await
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some((mut connection, runtime)) =
            self.0.take().zip(tokio::runtime::Handle::try_current().ok())
        {
            // This fails, harmlessly, if there is no transaction.
            runtime.spawn(async move { _ = connection.script("ROLLBACK").await });
        }
    }
}

pub(super) const DIALECT: Dialect = Dialect {
    migrations: &[
        include_str!("../../../migrations/sqlite/0001_tables.sql"),
        include_str!("../../../migrations/sqlite/0002_journal.sql"),
    ],
    has_history: "SELECT 1 FROM sqlite_master WHERE name = 'permdock_migrations'",
    has_one_writer: true,
    begin: |_| "BEGIN IMMEDIATE".to_owned(),
    // Even `FULL` can lose a commit outside WAL mode.
    settings: |_, _| "PRAGMA synchronous = EXTRA".to_owned(),
    in_borrowed: None,
    // After an `ANALYZE` with nothing pending, SQLite would pick an index of all requests ever made.
    requests_using: |index| format!("permdock_requests INDEXED BY permdock_requests_{index}"),
    rows_of_json: "json_each($2)",
    skip_locked: "",
    join: |answering, silent| [answering, silent].concat().join("; "),
};

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: u32 = 5;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    // An extended code keeps the primary one in its low byte.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}
