//! The approvals table that a good engineer would write, with an audit log.
//!
//! Each step is one durable transaction that changes the request's row and inserts one audit row.

use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, Executor, PgPool, SqliteConnection};
use tokio::sync::Mutex;

use super::steps::Caller;
use crate::Result;
use crate::database::Kind;

const SCHEMA: &str = "
    CREATE TABLE requests (id BIGINT PRIMARY KEY, tenant TEXT NOT NULL, requester TEXT NOT NULL,
        status TEXT NOT NULL, approver TEXT, shown TEXT NOT NULL);
    CREATE INDEX pending ON requests (tenant, id) WHERE status = 'pending';
    CREATE TABLE audit (id SERIAL PRIMARY KEY, request BIGINT NOT NULL, step TEXT NOT NULL,
        person TEXT NOT NULL, at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP)";
const ASK: &str = "INSERT INTO requests (id, tenant, requester, status, shown) VALUES ($1, $2, $3, 'pending', $4)";
const APPROVE: &str = "UPDATE requests SET status = 'approved', approver = $2 WHERE id = $1";
const RESUME: &str =
    "UPDATE requests SET status = 'used' WHERE id = $1 AND requester = $2 AND status = 'approved'";
const AUDIT: &str = "INSERT INTO audit (request, step, person) VALUES ($1, $2, $3)";

pub enum ByHand {
    /// SQLite has one writer at a time. Queueing for one connection is faster than its busy waits.
    Sqlite(Mutex<SqliteConnection>),
    Postgres(PgPool),
}

/// A macro, since each database has its own type of transaction.
macro_rules! cycle {
    ($connect:expr, $begin:literal, $lock:literal, $caller:ident, $id:ident) => {{
        for (step, person) in [("asked", $caller.name), ("approved", "bob"), ("used", $caller.name)] {
            let mut connection = $connect;
            let mut transaction = connection.begin_with($begin).await?;
            let change = match step {
                "asked" => {
                    let shown = serde_json::json!({ "amount": $id, "payee": "Initech" }).to_string();
                    sqlx::query(ASK).bind($id).bind($caller.org).bind(person).bind(shown)
                }
                "approved" => {
                    let read = concat!("SELECT tenant, requester, status FROM requests WHERE id = $1", $lock);
                    let (tenant, requester, status): (String, String, String) =
                        sqlx::query_as(read).bind($id).fetch_one(&mut *transaction).await?;
                    assert!(tenant == $caller.org && requester != person && status == "pending");
                    sqlx::query(APPROVE).bind($id).bind(person)
                }
                _ => sqlx::query(RESUME).bind($id).bind(person),
            };
            assert_eq!(change.execute(&mut *transaction).await?.rows_affected(), 1);
            sqlx::query(AUDIT).bind($id).bind(step).bind(person).execute(&mut *transaction).await?;
            transaction.commit().await?;
        }
    }};
}

impl ByHand {
    /// Adds its tables to the database that [`Kind::empty`] made.
    pub async fn create(kind: Kind, name: &str) -> Result<Self> {
        let url = kind.url(name)?;
        Ok(match kind {
            Kind::Sqlite => {
                let options =
                    url.parse::<SqliteConnectOptions>()?.synchronous(SqliteSynchronous::Extra);
                let mut connection = SqliteConnection::connect_with(&options).await?;
                connection.execute(AssertSqlSafe(SCHEMA.replace("SERIAL", "INTEGER"))).await?;
                Self::Sqlite(Mutex::new(connection))
            }
            Kind::Postgres => {
                let pool = PgPoolOptions::new().test_before_acquire(false).connect(&url).await?;
                pool.execute(AssertSqlSafe(SCHEMA.replace("SERIAL", "BIGSERIAL"))).await?;
                Self::Postgres(pool)
            }
        })
    }

    pub async fn cycle(&self, caller: Caller, id: i64) -> Result {
        match self {
            Self::Sqlite(connection) => {
                cycle!(connection.lock().await, "BEGIN IMMEDIATE", "", caller, id)
            }
            Self::Postgres(pool) => {
                cycle!(pool.acquire().await?, "BEGIN", " FOR UPDATE", caller, id)
            }
        }
        Ok(())
    }
}
