//! The SQLite dialect.

use std::sync::Arc;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection as _, Executor, Sqlite, SqlitePool};
use tokio::sync::Mutex;

use super::chain::{Head, Link};
use super::contract::{Query, Record, Selection, Store, StoreError, Transaction, Write, Written};
use super::migrations;
use super::sql::{store, tenant_column, tenant_of, writes};
use super::statements::Dialect;

/// Append only: a released migration never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/sqlite/0001_tables.sql")];

/// Together, the five seconds that SQLite waits for any other lock.
const OPEN_RETRIES: u32 = 250;
const OPEN_PAUSE: Duration = Duration::from_millis(20);

/// By level, the settings weaker than `EXTRA`. Even `FULL` can lose a commit outside WAL mode.
const WEAKER_SYNC: [&str; 3] =
    ["PRAGMA synchronous = OFF", "PRAGMA synchronous = NORMAL", "PRAGMA synchronous = FULL"];

/// Keeps requests in SQLite, in tables whose names start with `permdock_`.
///
/// Several processes may share the file. Every commit is synced to disk, whatever the pool's own
/// `synchronous` setting, so a power cut cannot bring a spent approval back.
#[derive(Clone, Debug)]
pub struct SqliteStore {
    pool: SqlitePool,
    /// Writers queue here, since SQLite would have them sleep and retry.
    turn: Arc<Mutex<()>>,
    /// Whether the app has the pool too, and so may change a connection's settings at any time.
    is_shared: bool,
}

impl SqliteStore {
    /// Opens a URL such as `sqlite://approvals.db`, creating the file when it is missing.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let options = url
            .parse::<SqliteConnectOptions>()?
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Extra);
        // An in-memory database would vanish with its last connection.
        let pool = SqlitePoolOptions::new().idle_timeout(None).max_lifetime(None);
        // A file has no connection to lose.
        let pool = pool.test_before_acquire(false);
        let mut retries = 0..OPEN_RETRIES;
        loop {
            match pool.clone().connect_with(options.clone()).await {
                // SQLite does not wait for the lock that switching a new file to WAL takes.
                Err(error) if is_busy(&error) && retries.next().is_some() => {
                    tokio::time::sleep(OPEN_PAUSE).await;
                }
                connected => return Ok(Self { is_shared: false, ..Self::new(connected?).await? }),
            }
        }
    }

    /// Uses the app's own pool, and creates or migrates the tables.
    pub async fn new(pool: SqlitePool) -> Result<Self, StoreError> {
        let store = Self { pool, turn: Arc::default(), is_shared: true };
        let migrated = async |mut transaction: sqlx::Transaction<'_, Sqlite>| {
            migrate(&mut transaction).await?;
            Ok(transaction.commit().await?)
        };
        store.durably(migrated).await?;
        Ok(store)
    }

    /// Uses a database whose [`migrations`](Self::migrations) have been run, and changes no table.
    pub async fn migrated(pool: SqlitePool) -> Result<Self, StoreError> {
        let store = Self { pool, turn: Arc::default(), is_shared: true };
        store.check_schema("SELECT 1 FROM sqlite_master WHERE name = 'permdock_migrations'").await
    }

    async fn commit(&self, write: Write<'_>) -> Result<Written, StoreError> {
        self.durably(async move |transaction| apply_whole(transaction, write).await).await
    }

    /// Even one statement gets a transaction: if the caller gives up while the file is locked, it
    /// rolls back instead of taking effect later.
    async fn durably<T>(
        &self,
        work: impl AsyncFnOnce(sqlx::Transaction<'_, Sqlite>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let _turn = self.turn.lock().await;
        let mut connection = self.pool.acquire().await?;
        let mut relax = None;
        if self.is_shared {
            let level = sqlx::query_scalar::<_, u8>("PRAGMA synchronous").persistent(false);
            relax = WEAKER_SYNC.get(usize::from(level.fetch_one(&mut *connection).await?));
        }
        if relax.is_some() {
            connection.execute("PRAGMA synchronous = EXTRA").await?;
        }
        let done = work(connection.begin_with("BEGIN IMMEDIATE").await?).await?;
        if let Some(&relax) = relax {
            // The write has happened. At worst, this connection stays stricter than it was.
            _ = connection.execute(relax).await;
        }
        Ok(done)
    }
}

/// After an `ANALYZE` with nothing pending, SQLite would pick an index of all requests ever made.
macro_rules! requests_using {
    ($index:literal) => {
        concat!("permdock_requests INDEXED BY permdock_requests_", $index)
    };
}

pub(super) const DIALECT: Dialect = Dialect {
    pending: requests_using!("pending_by_requester"),
    durably: None,
    join: |statements| statements.join("; "),
};

writes!(Sqlite, |_| &DIALECT);
store!(SqliteStore {});

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: u32 = 5;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    // An extended code keeps the primary one in its low byte.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}
