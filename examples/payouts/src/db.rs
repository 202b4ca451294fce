//! Payouts and refunds in SQLite or Postgres, beside their approvals.
//!
//! sqlx's `Any` driver serves both. An app with one database would give its own pool to the store.

use std::time::Duration;

use permdock_approvals::{BoxError, Builder, Load, PermDock, PostgresStore, SqliteStore};
use permdock_core::filter::{Dialect, FilterError};
use permdock_core::sql_filter;
use sea_query::{
    Asterisk, Expr, ExprTrait, Order, PostgresQueryBuilder, Query, SqliteQueryBuilder,
};
use sea_query_sqlx::SqlxBinder;
use sqlx::any::{AnyArguments, AnyPoolOptions, AnyRow};
use sqlx::query::QueryAs;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyPool, AssertSqlSafe, FromRow, Row};

use crate::model::{NewPayout, NewRefund, Payout, PayoutChange, Refund, User};
use crate::policy::{All, Subject, payout};

/// Why an allowed call still failed. It prints as what the caller may be told.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The row is no longer the one that was decided on.
    #[error("The payout changed in the meantime; read it and try again.")]
    Changed,
    /// The database is down.
    #[error("The database is unavailable; try again later.")]
    Database(#[from] sqlx::Error),
    /// The caller's access cannot be written as SQL.
    #[error("The list cannot be built.")]
    Filter(#[from] FilterError),
}

impl Error {
    /// The error as Problem Details.
    pub fn problem(&self) -> permdock_core::Problem {
        let (status, title) = match self {
            Self::Changed => (409, "Conflict"),
            Self::Database(cause) => {
                tracing::error!(?cause, "a query failed");
                (503, "Service Unavailable")
            }
            Self::Filter(cause) => {
                tracing::error!(%cause, "a filter failed");
                (500, "Internal Server Error")
            }
        };
        permdock_core::Problem::new(status, title, self.to_string())
    }
}

/// The database.
#[derive(Clone, Debug)]
pub struct Db(AnyPool, Dialect);

/// An open transaction, which rolls back when it is dropped.
pub type Transaction = sqlx::Transaction<'static, Any>;

impl FromRow<'_, AnyRow> for Payout {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        // An integer is a boolean that both databases can store.
        let flag = |column| row.try_get(column).map(|flag: i64| flag != 0);
        Ok(Self {
            id: row.try_get("id")?,
            org: row.try_get("org")?,
            author: row.try_get("author")?,
            amount: row.try_get("amount")?,
            payee: row.try_get("payee")?,
            frozen: flag("frozen")?,
            released: flag("released")?,
            revision: row.try_get("revision")?,
        })
    }
}

impl FromRow<'_, AnyRow> for Refund {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self { id: row.try_get("id")?, amount: row.try_get("amount")?, to: row.try_get("to")? })
    }
}

/// How `#[protect]` finds the payout that a route's id names.
impl Load<Db> for Payout {
    type Id = i64;

    async fn load(db: &Db, id: i64) -> Result<Option<Self>, BoxError> {
        Ok(sqlx::query_as("SELECT * FROM payouts WHERE id = $1")
            .bind(id)
            .fetch_optional(&db.0)
            .await?)
    }
}

impl Db {
    /// Opens a `sqlite://` or `postgres://` URL, and starts a handle that keeps its approvals there.
    pub async fn open(url: &str) -> Result<(Self, Builder<All>), BoxError> {
        let builder = PermDock::builder();
        let (builder, dialect, serial, begin_alone) = match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => (
                builder.store(PostgresStore::open(url).await?),
                Dialect::Postgres,
                "BIGSERIAL",
                "BEGIN; SELECT pg_advisory_xact_lock(1)",
            ),
            Some(("sqlite", _)) => {
                if let Some(folder) = url.parse::<SqliteConnectOptions>()?.get_filename().parent() {
                    std::fs::create_dir_all(folder)?;
                }
                (
                    builder.store(SqliteStore::open(url).await?),
                    Dialect::Sqlite,
                    "INTEGER",
                    "BEGIN IMMEDIATE",
                )
            }
            _ => return Err("DATABASE_URL must start with sqlite:// or postgres://".into()),
        };
        sqlx::any::install_default_drivers();
        let pool =
            AnyPoolOptions::new().acquire_timeout(Duration::from_secs(4)).connect(url).await?;
        let schema = include_str!("schema.sql").replace("SERIAL", serial);
        let mut transaction = pool.begin_with(begin_alone).await?;
        sqlx::raw_sql(AssertSqlSafe(schema)).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok((Self(pool, dialect), builder))
    }

    /// Begins the transaction in which a handler spends its approval and does its work.
    pub async fn begin(&self) -> Result<Transaction, Error> {
        Ok(self.0.begin().await?)
    }

    /// The payouts that `subject` may read.
    pub async fn payouts(&self, subject: &Subject) -> Result<Vec<Payout>, Error> {
        // The flags are stored as integers, should a rule on reading come to use one.
        let readable = sql_filter!(payout::Read, "payouts", {
            frozen: Expr::col(("payouts", "frozen")).ne(0),
            released: Expr::col(("payouts", "released")).ne(0),
        });
        let mut select = Query::select();
        select.column(Asterisk).from("payouts").order_by("id", Order::Asc);
        select.cond_where(readable.condition(subject, self.1)?);
        let (sql, values) = match self.1 {
            Dialect::Postgres => select.build_sqlx(PostgresQueryBuilder),
            Dialect::Sqlite => select.build_sqlx(SqliteQueryBuilder),
        };
        Ok(sqlx::query_as_with(AssertSqlSafe(sql), values).fetch_all(&self.0).await?)
    }

    /// Adds a payout to its author's organisation.
    pub async fn create(&self, author: &Subject, new: &NewPayout) -> Result<Payout, Error> {
        let author: Option<&User> = author.principal();
        let query = sqlx::query_as(
            "INSERT INTO payouts (org, author, amount, payee, frozen) VALUES ($1, $2, $3, $4, $5) RETURNING *",
        );
        let query = query.bind(author.map(|user| &user.org)).bind(author.map(|user| &user.id));
        let query = query.bind(new.amount).bind(&new.payee).bind(i64::from(new.frozen));
        commit(self.begin().await?, query).await
    }

    /// Changes the amount, unless the payout was released since it was decided on.
    pub async fn update(&self, payout: &Payout, change: &PayoutChange) -> Result<Payout, Error> {
        let query = sqlx::query_as(
            "UPDATE payouts SET amount = $2, revision = revision + 1 WHERE id = $1 AND released = 0 RETURNING *",
        );
        commit(self.begin().await?, query.bind(payout.id).bind(change.amount)).await
    }

    /// Releases the payout and commits, only if it is still the revision that was approved.
    pub async fn release(transaction: Transaction, payout: &Payout) -> Result<Payout, Error> {
        let query = sqlx::query_as(
            "UPDATE payouts SET released = 1, revision = revision + 1 WHERE id = $1 AND revision = $2 RETURNING *",
        );
        commit(transaction, query.bind(payout.id).bind(payout.revision)).await
    }

    /// Pays a refund and commits.
    pub async fn refund(transaction: Transaction, new: &NewRefund) -> Result<Refund, Error> {
        let query =
            sqlx::query_as(r#"INSERT INTO refunds (amount, "to") VALUES ($1, $2) RETURNING *"#);
        commit(transaction, query.bind(new.amount).bind(&new.to)).await
    }
}

/// Commits a write that returns its row, or rolls back if it matched none.
async fn commit<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin>(
    mut transaction: Transaction,
    write: QueryAs<'_, Any, T, AnyArguments>,
) -> Result<T, Error> {
    let row = write.fetch_all(&mut *transaction).await?.pop().ok_or(Error::Changed)?;
    transaction.commit().await?;
    Ok(row)
}
