//! The Postgres store.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use sha2::{Digest, Sha256};
use sqlx::postgres::{PgListener, PgPoolOptions, PgRow};
use sqlx::{PgConnection, PgPool, Postgres};
use tokio::time::timeout;

use super::connections::{Sharing, Source, beside};
use super::database::Database;
use super::driver::{Connection, Statement, driver, text};
use super::write::milliseconds;
use super::{Dialect, migrations, store};
use crate::store::{StoreError, Wake};

const CHANNEL: &str = "permdock_requests";
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);
/// A listener cannot tell a quiet connection from a lost one, so it starts again after this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// One spell of waiting for a lock.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);

/// Keeps requests in Postgres, in tables whose names start with `permdock_`, for any number of
/// instances.
///
/// It opens connections of its own with the pool's settings and hooks: as many as the pool may
/// have, up to 10, and one more for the first `wait`. They must lead to the primary.
#[derive(Clone)]
pub struct PostgresStore {
    database: Arc<Database>,
}

impl PostgresStore {
    /// Connects to a URL such as `postgres://app@localhost/app`, and creates or migrates the tables.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        Self::new(PgPoolOptions::new().connect_lazy(url)?).await
    }

    /// Uses the database of the app's pool, and creates or migrates the tables. Instances that
    /// start together take turns.
    pub async fn new(pool: PgPool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.migrate().await?.into() })
    }

    /// Uses a database whose [`migrations`](Self::migrations) have been run, and changes no table.
    pub async fn migrated(pool: PgPool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.migrated().await?.into() })
    }

    /// Opens the schema of this or an earlier release as it is, only to export its evidence.
    pub async fn for_export(pool: PgPool) -> Result<Self, StoreError> {
        Ok(Self { database: database(pool).await?.for_export().await?.into() })
    }

    /// The SQL that creates or upgrades the tables, one script for each version in order, for teams
    /// that run their own migrations. Released scripts never change.
    pub fn migrations() -> Vec<String> {
        migrations::scripts(DIALECT.migrations).collect()
    }
}

store!(PostgresStore);
driver!(Postgres, PgConnection, PgRow, |_| &DIALECT);

async fn database(pool: PgPool) -> Result<Database, StoreError> {
    let mut server = Server { pool, is_proxied: false };
    server.is_proxied = server.swaps_sessions().await?;
    Ok(Database::new(server, &DIALECT))
}

struct Server {
    pool: PgPool,
    is_proxied: bool,
}

impl Server {
    /// Whether connections share or change their sessions, as behind PgBouncer in transaction mode.
    /// A prepared statement's name could then stand for another connection's statement.
    async fn swaps_sessions(&self) -> sqlx::Result<bool> {
        let mut sessions = [HashSet::new(), HashSet::new()];
        let mut connections = [self.connect().await?, self.connect().await?];
        for which in [0, 0, 1, 1, 0, 1, 0, 0, 1, 1] {
            let rows = connections[which].script("SELECT pg_backend_pid()::bigint").await?;
            sessions[which].extend(rows.iter().map(|row| row.integer(0)));
        }
        let [one, other] = sessions;
        Ok(one.len() > 1 || other.len() > 1 || one == other)
    }

    async fn listen_until_lost(&self, wake: Wake<'_>) -> sqlx::Result<()> {
        let own = PgPoolOptions::new()
            .max_connections(1)
            .connect_lazy_with((*self.pool.connect_options()).clone());
        let mut listener = PgListener::connect_with(&own).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        // Anything may have happened while nobody listened.
        wake(None);
        while let Ok(heard) = timeout(LONGEST_SILENCE, listener.try_recv()).await
            && let Some(notification) = heard?
        {
            wake(Some(notification.payload()));
        }
        Ok(())
    }
}

#[async_trait]
impl Source for Server {
    async fn connect(&self) -> sqlx::Result<Box<dyn Connection>> {
        let options = (*self.pool.connect_options()).clone();
        // Without a cache, sqlx names no statement.
        let options = if self.is_proxied { options.statement_cache_capacity(0) } else { options };
        Ok(Box::new(beside(&self.pool, options).await?))
    }

    fn is_closed(&self) -> bool {
        self.pool.is_closed()
    }

    fn sharing(&self) -> Sharing {
        let size = self.pool.options().get_max_connections();
        if self.is_proxied { Sharing::Proxy(size) } else { Sharing::Nobody(size) }
    }

    async fn listen(&self, wake: Wake<'_>) {
        while !self.is_proxied && !self.pool.is_closed() {
            if let Err(error) = self.listen_until_lost(wake).await {
                tracing::debug!(cause = ?error.to_string(), "PermDock cannot listen for verdicts, and will try again");
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    /// Not part of the write, because a commit that notifies takes a lock which all tenants share.
    async fn announce(&self, connection: &mut dyn Connection, id: &str) -> sqlx::Result<()> {
        if !self.is_proxied {
            let notify = Statement("SELECT pg_notify($1, $2)", &[text(CHANNEL), text(id)]);
            connection.rows(notify).await?;
        }
        Ok(())
    }
}

/// Raises `synchronous_commit` if it is off, and never lowers a stricter setting.
macro_rules! durably {
    ($is_local:literal) => {
        concat!(
            "set_config('synchronous_commit', COALESCE(NULLIF(current_setting('synchronous_commit'), 'off'), 'on'), ",
            $is_local,
            ")"
        )
    };
}

pub(super) const DIALECT: Dialect = Dialect {
    migrations: &[
        include_str!("../../../migrations/postgres/0001_tables.sql"),
        include_str!("../../../migrations/postgres/0002_journal.sql"),
    ],
    // Not `to_regclass`, whose cache can miss a table that was created while this waited for a lock.
    has_history: "SELECT 1 FROM pg_catalog.pg_tables WHERE tablename = 'permdock_migrations' AND schemaname = ANY (current_schemas(false))",
    has_one_writer: false,
    begin,
    settings,
    // The app's own statements get their `lock_timeout` back.
    in_borrowed: Some([
        concat!(
            "SELECT timeout, length(set_config('lock_timeout', $14::text, true) || ",
            durably!(true),
            ")::bigint FROM (SELECT current_setting('lock_timeout') AS timeout OFFSET 0) AS old"
        ),
        "SELECT set_config('lock_timeout', timeout, true), 0::bigint FROM p0",
    ]),
    requests_using: |_| "permdock_requests".to_owned(),
    rows_of_json: "jsonb_array_elements($2::jsonb)",
    skip_locked: "FOR UPDATE OF own SKIP LOCKED",
    join,
};

/// Whatever the database's default, a statement must see what was committed while it waited.
fn begin(alone_with: Option<&str>) -> String {
    const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
    let Some(name) = alone_with else { return BEGIN.to_owned() };
    let [a, b, c, d, e, f, g, h, ..]: [u8; 32] = Sha256::digest(name).into();
    let key = i64::from_be_bytes([a, b, c, d, e, f, g, h]);
    format!("{BEGIN}; SELECT pg_advisory_xact_lock('{key}'::bigint)")
}

/// With these timeouts, the server frees the locks of a client that it no longer hears from.
fn settings(deadline: Option<Duration>, is_local: bool) -> String {
    let (scope, durably) = if is_local { ("LOCAL", durably!(true)) } else { ("", durably!(false)) };
    let timeouts = deadline.map(|deadline| {
        let (longest, spell) = (milliseconds(Some(deadline)), milliseconds(Some(LOCK_TIMEOUT)));
        format!(
            "; SET {scope} statement_timeout = {longest}; SET {scope} lock_timeout = {spell};
            SET {scope} idle_in_transaction_session_timeout = {longest}"
        )
    });
    format!("SELECT {durably}{}", timeouts.unwrap_or_default())
}

/// A prepared statement cannot hold several. These run in the order that they are read, and those
/// that nothing reads run last.
fn join(answering: &[&str], silent: &[&str]) -> String {
    let named = answering.iter().chain(silent).enumerate();
    let named: Vec<_> = named.map(|(n, statement)| format!("p{n} AS ({statement})")).collect();
    let read: Vec<_> = (0..answering.len()).map(|n| format!("TABLE p{n}")).collect();
    let read = if read.is_empty() { "SELECT ''".to_owned() } else { read.join(" UNION ALL ") };
    format!("WITH {} {read}", named.join(", "))
}
