//! The SQLite store.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous,
};
use sqlx::{Connection, Executor, Row, SqliteConnection, SqlitePool};
use tokio::sync::Mutex;

use super::contract::{Charge, Created, Query, Record, Selection, Spent, Store, StoreError};
use super::migrations;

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

    /// Uses the app's own pool, and creates or migrates the tables.
    pub async fn new(pool: SqlitePool) -> Result<Self, StoreError> {
        let store = Self { pool, turn: Arc::default() };
        store.write(async |transaction| migrations::apply(transaction).await).await?;
        Ok(store)
    }

    /// Even one statement gets a transaction: if the caller gives up while the file is locked, it
    /// rolls back instead of taking effect later.
    async fn write<T>(
        &self,
        work: impl AsyncFnOnce(&mut SqliteConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let _turn = self.turn.lock().await;
        let mut connection = self.pool.acquire().await?;
        // The setting belongs to the connection, and the app may change it at any time.
        let level: u8 = sqlx::query_scalar("PRAGMA synchronous")
            .persistent(false)
            .fetch_one(&mut *connection)
            .await?;
        let relax = WEAKER_SYNC.get(usize::from(level));
        if relax.is_some() {
            connection.execute("PRAGMA synchronous = EXTRA").await?;
        }
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        let done = work(&mut transaction).await?;
        transaction.commit().await?;
        if let Some(&relax) = relax {
            // The write has happened. At worst, this connection stays stricter than it was.
            _ = connection.execute(relax).await;
        }
        Ok(done)
    }

    async fn one(&self, sql: &'static str, key: &str) -> Result<Option<Record>, StoreError> {
        sqlx::query(sql)
            .bind(key)
            .fetch_optional(&self.pool)
            .await?
            .as_ref()
            .map(record)
            .transpose()
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: u32 = 5;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    // An extended code keeps the primary one in its low byte.
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

/// The statements for one selection, oldest first and newest first.
macro_rules! page {
    ($selection:literal) => {
        [page!($selection, ">", "0", "ASC"), page!($selection, "<", "9223372036854775807", "DESC")]
    };
    ($selection:literal, $beyond:literal, $start:literal, $order:literal) => {
        concat!(
            "SELECT * FROM permdock_requests WHERE ",
            $selection,
            " AND sequence ",
            $beyond,
            " CASE WHEN $1 IS NULL THEN ",
            $start,
            " ELSE (SELECT sequence FROM permdock_requests WHERE id = $1) END",
            " ORDER BY sequence ",
            $order,
            " LIMIT $2"
        )
    };
}

#[async_trait]
impl Store for SqliteStore {
    async fn create(&self, record: &Record, cap: u32, now: i64) -> Result<Created, StoreError> {
        let standing = sqlx::query_as(
            "SELECT EXISTS (SELECT 1 FROM permdock_requests WHERE token = $1 AND generation >= $2),
                    (SELECT COUNT(*) FROM permdock_requests WHERE requester = $3 AND status = 'pending' AND expires_at > $4)",
        )
        .bind(&record.token)
        .bind(record.generation)
        .bind(&record.requester)
        .bind(now);
        let insert = sqlx::query(
            "INSERT INTO permdock_requests (id, token, generation, revision, tenant, requester, status, expires_at, document, row_key, due_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        )
        .bind(&record.id)
        .bind(&record.token)
        .bind(record.generation)
        .bind(record.revision)
        .bind(&record.tenant)
        .bind(&record.requester)
        .bind(&record.status)
        .bind(record.expires_at)
        .bind(&record.document)
        .bind(&record.row)
        .bind(record.due_at);
        self.write(async move |transaction| {
            let (taken, pending): (bool, i64) = standing.fetch_one(&mut *transaction).await?;
            if taken {
                return Ok(Created::Taken);
            }
            if pending >= i64::from(cap) {
                return Ok(Created::OverCap);
            }
            insert.execute(transaction).await?;
            Ok(Created::Stored)
        })
        .await
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        self.one("SELECT * FROM permdock_requests WHERE id = $1", id).await
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        self.one(
            "SELECT * FROM permdock_requests WHERE token = $1 ORDER BY generation DESC LIMIT 1",
            token,
        )
        .await
    }

    async fn update(&self, record: &Record) -> Result<bool, StoreError> {
        self.write(async |transaction| update(transaction, record).await).await
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        usage(&mut *self.pool.acquire().await?, counter, resets_at).await
    }

    async fn spend(&self, charge: &Charge, consumed: Option<&Record>) -> Result<Spent, StoreError> {
        self.write(async |transaction| {
            let used = usage(transaction, &charge.counter, charge.resets_at).await?;
            if charge.cap.is_some_and(|cap| used >= cap.into()) {
                return Ok(Spent::Exhausted);
            }
            if let Some(record) = consumed
                && !update(transaction, record).await?
            {
                return Ok(Spent::Conflict);
            }
            let count = sqlx::query(
                "INSERT INTO permdock_counters (name, resets_at, used) VALUES ($1, $2, $3)
                 ON CONFLICT (name) DO UPDATE SET resets_at = MAX(resets_at, $2), used = $3",
            );
            count
                .bind(&charge.counter)
                .bind(charge.resets_at)
                .bind((used + 1).cast_signed())
                .execute(transaction)
                .await?;
            Ok(Spent::Counted(used + 1))
        })
        .await
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        let page = |sql: [&'static str; 2]| {
            sqlx::query(sql[usize::from(query.newest_first)])
                .bind(query.after)
                .bind(i64::from(query.limit))
        };
        let page = match query.selection {
            Selection::Pending { tenant, now } => {
                page(page!("status = 'pending' AND tenant IS $3 AND expires_at > $4"))
                    .bind(tenant)
                    .bind(now)
            }
            Selection::Requester(requester) => page(page!("requester = $3")).bind(requester),
            Selection::Tenant(tenant) => page(page!("tenant IS $3")).bind(tenant),
            Selection::Row(row) => page(page!("row_key = $3")).bind(row),
            Selection::Due(by) => page(page!("due_at <= $3")).bind(by),
        };
        page.fetch_all(&self.pool).await?.iter().map(record).collect()
    }
}

async fn update(connection: &mut SqliteConnection, record: &Record) -> Result<bool, StoreError> {
    let update = sqlx::query(
        "UPDATE permdock_requests SET revision = $2, status = $3, expires_at = $4, document = $5, due_at = $6
         WHERE id = $1 AND revision = $2 - 1",
    )
    .bind(&record.id)
    .bind(record.revision)
    .bind(&record.status)
    .bind(record.expires_at)
    .bind(&record.document)
    .bind(record.due_at);
    Ok(update.execute(connection).await?.rows_affected() == 1)
}

async fn usage(
    connection: &mut SqliteConnection,
    counter: &str,
    resets_at: i64,
) -> Result<u64, StoreError> {
    let used = sqlx::query_scalar(
        "SELECT used FROM permdock_counters WHERE name = $1 AND resets_at >= $2",
    );
    Ok(used.bind(counter).bind(resets_at).fetch_optional(connection).await?.unwrap_or(0))
}

fn record(row: &SqliteRow) -> Result<Record, StoreError> {
    Ok(Record {
        id: row.try_get("id")?,
        token: row.try_get("token")?,
        generation: row.try_get("generation")?,
        revision: row.try_get("revision")?,
        tenant: row.try_get("tenant")?,
        requester: row.try_get("requester")?,
        row: row.try_get("row_key")?,
        due_at: row.try_get("due_at")?,
        status: row.try_get("status")?,
        expires_at: row.try_get("expires_at")?,
        document: row.try_get("document")?,
    })
}
