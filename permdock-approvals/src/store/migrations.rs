//! Brings a database's schema up to date.
//!
//! The history is in `permdock_migrations`, so it cannot clash with the app's own sqlx migrations.

use sqlx::{Executor, SqliteConnection};

use super::contract::StoreError;

/// Append only: a released migration never changes.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/sqlite/0001_tables.sql")];

/// Runs inside a write transaction, so instances that start together take turns.
pub(super) async fn apply(transaction: &mut SqliteConnection) -> Result<(), StoreError> {
    transaction
        .execute("CREATE TABLE IF NOT EXISTS permdock_migrations (version BIGINT PRIMARY KEY)")
        .await?;
    let found: i64 =
        sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM permdock_migrations")
            .fetch_one(&mut *transaction)
            .await?;
    let known = MIGRATIONS.len() as i64;
    if found > known {
        return Err(StoreError::NewerSchema { found, known });
    }
    for (version, &migration) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        transaction.execute(migration).await?;
        sqlx::query("INSERT INTO permdock_migrations (version) VALUES ($1)")
            .bind(version)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(())
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Backend(error.into())
    }
}
