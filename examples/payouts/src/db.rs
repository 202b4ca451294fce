//! Payouts and refunds in SQLite, beside their approvals.

use permdock_approvals::{BoxError, Load, SqliteStore};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};

use crate::model::{NewPayout, NewRefund, Payout, PayoutChange, Refund, User};
use crate::policy::{Subject, payout};

/// Why an allowed call still failed. It prints as what the caller may be told.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The row is no longer the one that was decided on.
    #[error("The payout changed in the meantime; read it and try again.")]
    Changed,
    /// The database is down.
    #[error("The database is unavailable; try again later.")]
    Database(#[from] sqlx::Error),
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
        };
        permdock_core::Problem::new(status, title, self.to_string())
    }
}

/// The database.
#[derive(Clone, Debug)]
pub struct Db(SqlitePool);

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
    /// Opens a URL such as `sqlite://payouts.db`, and an approval store in the same file.
    pub async fn open(url: &str) -> Result<(Self, SqliteStore), BoxError> {
        if !url.starts_with("sqlite:") {
            return Err("DATABASE_URL must look like sqlite://payouts.db".into());
        }
        let options = url
            .parse::<SqliteConnectOptions>()?
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal);
        if let Some(folder) = options.get_filename().parent() {
            std::fs::create_dir_all(folder)?;
        }
        let pool = SqlitePool::connect_with(options).await?;
        sqlx::raw_sql(include_str!("schema.sql")).execute(&pool).await?;
        Ok((Self(pool.clone()), SqliteStore::new(pool).await?))
    }

    /// The payouts that `subject` may read.
    pub async fn payouts(&self, subject: &Subject) -> Result<Vec<Payout>, Error> {
        let query = sqlx::query_as("SELECT * FROM payouts WHERE org = $1 ORDER BY id");
        let mut payouts =
            query.bind(subject.principal().map(|user| &user.org)).fetch_all(&self.0).await?;
        payouts.retain(|payout| subject.can(payout::Read, payout));
        Ok(payouts)
    }

    /// Adds a payout to its author's organisation.
    pub async fn create(&self, author: &Subject, new: &NewPayout) -> Result<Payout, Error> {
        let author: Option<&User> = author.principal();
        let query = sqlx::query_as(
            "INSERT INTO payouts (org, author, amount, payee, frozen) VALUES ($1, $2, $3, $4, $5) RETURNING *",
        );
        let query = query.bind(author.map(|user| &user.org)).bind(author.map(|user| &user.id));
        self.write(query.bind(new.amount).bind(&new.payee).bind(new.frozen)).await
    }

    /// Changes the amount, unless the payout was released since it was decided on.
    pub async fn update(&self, payout: &Payout, change: &PayoutChange) -> Result<Payout, Error> {
        let query = sqlx::query_as(
            "UPDATE payouts SET amount = $2, revision = revision + 1 WHERE id = $1 AND NOT released RETURNING *",
        );
        self.write(query.bind(payout.id).bind(change.amount)).await
    }

    /// Releases the payout, only if it is still the revision that was approved.
    pub async fn release(&self, payout: &Payout) -> Result<Payout, Error> {
        let query = sqlx::query_as(
            "UPDATE payouts SET released = TRUE, revision = revision + 1 WHERE id = $1 AND revision = $2 RETURNING *",
        );
        self.write(query.bind(payout.id).bind(payout.revision)).await
    }

    /// Pays a refund.
    pub async fn refund(&self, new: &NewRefund) -> Result<Refund, Error> {
        let query =
            sqlx::query_as(r#"INSERT INTO refunds (amount, "to") VALUES ($1, $2) RETURNING *"#);
        self.write(query.bind(new.amount).bind(&new.to)).await
    }

    /// SQLite commits after the last row, so this reads them all before it reports success.
    async fn write<T>(
        &self,
        query: sqlx::query::QueryAs<'_, sqlx::Sqlite, T, sqlx::sqlite::SqliteArguments>,
    ) -> Result<T, Error>
    where
        T: for<'r> sqlx::FromRow<'r, sqlx::sqlite::SqliteRow> + Send + Unpin,
    {
        query.fetch_all(&self.0).await?.pop().ok_or(Error::Changed)
    }
}
