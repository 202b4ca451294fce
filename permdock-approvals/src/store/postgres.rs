//! The Postgres dialect.

use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{AssertSqlSafe, Connection as _, Executor, PgPool, Postgres};

use super::chain::{Head, Link};
use super::contract::{
    Put, Query, Record, Selection, Store, StoreError, Transaction, Wake, Write, Written,
};
use super::migrations;
use super::sql::{store, tenant_column, tenant_of, writes};
use super::statements::Dialect;

/// Append only: a released migration never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/postgres/0001_tables.sql")];

const CHANNEL: &str = "permdock_requests";
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// Whatever the database's default, a statement must see what was committed while it waited.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
/// Raises the setting for this transaction alone, and never lowers a stricter one.
const COMMIT_DURABLY: &str =
    "SELECT 'durably', 0::bigint, set_config('synchronous_commit', 'on', true), ''
    WHERE current_setting('synchronous_commit') = 'off'";
/// A pool of our own trusts a connection that answered this recently, and saves a round trip.
const TRUSTED_FOR: Duration = Duration::from_millis(100);

/// Keeps requests in Postgres, in tables whose names start with `permdock_`, for any number of
/// instances.
///
/// The pool must lead to the primary. The first `wait` opens one more connection, to listen on.
#[derive(Clone, Debug)]
pub struct PostgresStore {
    pool: PgPool,
}

impl PostgresStore {
    /// Connects to a URL such as `postgres://app@localhost/app`, with a pool of its own.
    pub async fn open(url: &str) -> Result<Self, StoreError> {
        let pool = PgPoolOptions::new().test_before_acquire(false);
        let pool = pool.before_acquire(|connection, known| {
            Box::pin(async move {
                if known.idle_for > TRUSTED_FOR {
                    connection.ping().await?;
                }
                Ok(true)
            })
        });
        Self::new(pool.connect(url).await?).await
    }

    /// Uses the app's own pool, and creates or migrates the tables. Instances that start together
    /// take turns.
    pub async fn new(pool: PgPool) -> Result<Self, StoreError> {
        let mut transaction = pool.begin_with(BEGIN).await?;
        transaction
            .execute("SELECT pg_advisory_xact_lock(hashtext('permdock_migrations'), 0)")
            .await?;
        transaction.execute(COMMIT_DURABLY).await?;
        migrate(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Self { pool })
    }

    /// Uses a database whose [`migrations`](Self::migrations) have been run, and changes no table.
    pub async fn migrated(pool: PgPool) -> Result<Self, StoreError> {
        Self { pool }
            .check_schema("SELECT 1 WHERE to_regclass('permdock_migrations') IS NOT NULL")
            .await
    }

    async fn commit(&self, write: Write<'_>) -> Result<Written, StoreError> {
        let mut connection = self.pool.acquire().await?;
        let transaction = match write.put {
            Some(Put { record, cap: Some(_) }) => {
                connection.begin_with(begin_asking(&record.requester)).await?
            }
            _ => connection.begin_with(BEGIN).await?,
        };
        let written = apply_whole(transaction, write).await?;
        if let (Written::Done(_), Some(Put { record, .. })) = (written, write.put)
            && matches!(record.status.as_str(), "approved" | "rejected" | "cancelled")
        {
            // Afterwards, because a commit that notifies takes a lock which all tenants share.
            // If this is lost, waiters notice at their next look.
            _ = sqlx::query("SELECT pg_notify($1, $2)")
                .bind(CHANNEL)
                .bind(&record.id)
                .execute(&mut *connection)
                .await;
        }
        Ok(written)
    }

    async fn listen_until_lost(&self, wake: Wake<'_>) -> Result<(), sqlx::Error> {
        // Not from the app's pool, which would be one connection short for good.
        let own = PgPoolOptions::new()
            .max_connections(1)
            .connect_lazy_with((*self.pool.connect_options()).clone());
        let mut listener = PgListener::connect_with(&own).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        // Anything may have happened while nobody listened.
        wake(None);
        while let Some(notification) = listener.try_recv().await? {
            wake(Some(notification.payload()));
        }
        Ok(())
    }
}

/// Locks the requester, or two asks could each count the pending requests without the other.
fn begin_asking(requester: &str) -> AssertSqlSafe<String> {
    let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(requester).into();
    let key = i32::from_be_bytes([a, b, c, d]);
    AssertSqlSafe(format!(
        "{BEGIN}; SELECT pg_advisory_xact_lock(hashtext('permdock_requesters'), '{key}'::int)"
    ))
}

/// Postgres picks its own index.
macro_rules! requests_using {
    ($index:literal) => {
        "permdock_requests"
    };
}

pub(super) const DIALECT: Dialect = Dialect {
    pending: requests_using!("pending_by_requester"),
    durably: Some(COMMIT_DURABLY),
    // A prepared statement cannot hold several. These run in the order that they are read.
    join: |statements| {
        let (named, read): (Vec<_>, Vec<_>) = (statements.iter().enumerate())
            .map(|(n, statement)| (format!("p{n} AS ({statement})"), format!("TABLE p{n}")))
            .unzip();
        format!("WITH {} {}", named.join(", "), read.join(" UNION ALL "))
    },
};

writes!(Postgres, |_| &DIALECT);
store!(PostgresStore {
    async fn listen(&self, wake: Wake<'_>) {
        while !self.pool.is_closed() {
            if let Err(error) = self.listen_until_lost(wake).await {
                tracing::debug!(cause = ?error.to_string(), "PermDock cannot listen for verdicts, and will try again");
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }
});
