//! The service's tables, in SQLite or Postgres, beside those of its approvals.
//!
//! sqlx's `Any` driver serves both. An app with one database would give its own pool to the store.

mod access;
mod accounts;
mod invoices;

use permdock_axum::{BoxError, Builder, PermDock, PostgresStore, SqliteStore};
use sqlx::AnyPool;

use crate::policy::All;

#[derive(Clone)]
pub struct Db(pub AnyPool);

/// An open transaction, which rolls back when it is dropped.
pub type Transaction = sqlx::Transaction<'static, sqlx::Any>;

impl Db {
    /// Opens a `sqlite://` or `postgres://` URL, and starts a handle that keeps its approvals there.
    pub async fn open(url: Option<String>) -> Result<(Self, Builder<All>), BoxError> {
        if url.is_none() {
            std::fs::create_dir_all("target")?;
        }
        let url = url.unwrap_or("sqlite://target/invoicing.db".into());
        let builder = match url.starts_with("sqlite:") {
            true => PermDock::builder().store(SqliteStore::open(&url).await?),
            false => PermDock::builder().store(PostgresStore::open(&url).await?),
        };
        sqlx::any::install_default_drivers();
        let pool = AnyPool::connect(&url).await?;
        sqlx::raw_sql(include_str!("schema.sql")).execute(&pool).await?;
        Ok((Self(pool), builder))
    }
}
