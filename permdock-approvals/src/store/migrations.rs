//! Which migrations a database lacks.
//!
//! The history is in `permdock_migrations`, so it cannot clash with the app's own sqlx migrations.

use super::contract::StoreError;

pub(super) const HISTORY: &str =
    "CREATE TABLE IF NOT EXISTS permdock_migrations (version BIGINT PRIMARY KEY)";

/// The migrations as scripts. Each records its own version, so the result is the same whoever runs
/// it.
pub(super) fn scripts(migrations: &[&str]) -> impl Iterator<Item = String> {
    (1..).zip(migrations).map(|(version, sql)| {
        format!(
            "{HISTORY};\n\n{sql}\nINSERT INTO permdock_migrations (version) VALUES ({version});\n"
        )
    })
}

pub(super) fn missing(migrations: &[&str], found: i64) -> Result<Vec<String>, StoreError> {
    let known = migrations.len() as i64;
    if found > known {
        return Err(StoreError::NewerSchema { found, known });
    }
    Ok(scripts(migrations).skip(usize::try_from(found).unwrap_or(0)).collect())
}

pub(super) fn require_current(migrations: &[&str], found: i64) -> Result<(), StoreError> {
    match missing(migrations, found)?.len() {
        0 => Ok(()),
        _ => Err(StoreError::OlderSchema { found, known: migrations.len() as i64 }),
    }
}
