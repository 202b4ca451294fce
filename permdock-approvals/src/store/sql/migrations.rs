//! Which migrations a database lacks.
//!
//! The history is in `permdock_migrations`, so it cannot clash with the app's own sqlx migrations.

use super::database::Database;
use super::driver::Connection;
use crate::store::StoreError;

const HISTORY: &str = "CREATE TABLE IF NOT EXISTS permdock_migrations (version BIGINT PRIMARY KEY)";
const VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM permdock_migrations";
const FIRST_WITH_A_JOURNAL: i64 = 2;

/// The migrations as scripts. Each records its own version, so the result is the same whoever runs
/// it.
pub(super) fn scripts(migrations: &[&str]) -> impl Iterator<Item = String> {
    (1..).zip(migrations).map(|(version, sql)| {
        format!(
            "{HISTORY};\n\n{sql}\nINSERT INTO permdock_migrations (version) VALUES ({version});\n"
        )
    })
}

impl Database {
    /// Applies the missing migrations, in a transaction that shuts other migrators out. A schema
    /// that lacks none is only read, so its user needs no right to create tables.
    pub(super) async fn migrate(self) -> Result<Self, StoreError> {
        let mut session = self.connections.session().await?;
        if self.version(session.connection()).await? < self.known() {
            self.begin(&mut session, Some("migrations")).await?;
            let found = self.version(session.connection()).await?;
            let applied = usize::try_from(found).unwrap_or(0);
            for script in scripts(self.dialect.migrations).skip(applied) {
                session.connection().script(&script).await?;
            }
            session.connection().script("COMMIT").await?;
        }
        session.release();
        Ok(self)
    }

    /// Refuses a schema that lacks a migration.
    pub(super) async fn migrated(self) -> Result<Self, StoreError> {
        let known = self.known();
        self.at_least(known).await
    }

    /// Accepts the schema of any release so far.
    pub(super) async fn for_export(self) -> Result<Self, StoreError> {
        self.at_least(1).await
    }

    async fn at_least(mut self, oldest: i64) -> Result<Self, StoreError> {
        let mut session = self.connections.session().await?;
        let found = self.version(session.connection()).await?;
        session.release();
        if found < oldest {
            return Err(StoreError::OlderSchema { found, known: self.known() });
        }
        self.has_journal = found >= FIRST_WITH_A_JOURNAL;
        Ok(self)
    }

    fn known(&self) -> i64 {
        self.dialect.migrations.len() as i64
    }

    /// The schema's version, or 0 if there is none. Fails if it is newer than this release.
    async fn version(&self, connection: &mut dyn Connection) -> Result<i64, StoreError> {
        if connection.script(self.dialect.has_history).await?.is_empty() {
            return Ok(0);
        }
        let found =
            connection.script(VERSION).await?.first().map_or(Ok(0), |row| row.required(0))?;
        let known = self.known();
        if found > known { Err(StoreError::NewerSchema { found, known }) } else { Ok(found) }
    }
}
