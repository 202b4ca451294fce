//! Opens a store for reading, without creating or migrating it.

use std::time::Duration;

use permdock_approvals::store::Store;
use permdock_approvals::{PostgresStore, SqliteStore};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool};

use crate::failure::Failure;

const CONNECT_WITHIN: Duration = Duration::from_secs(10);

/// Opens the store at `url`. A parse error is replaced with our own, because it may quote the URL
/// and its password.
pub(crate) async fn open(url: &str) -> Result<Box<dyn Store>, Failure> {
    match url.split_once(':') {
        Some(("sqlite", _)) => {
            let options: SqliteConnectOptions = url.parse().or(Err(Failure::Url))?;
            let pool = SqlitePool::connect_with(options.create_if_missing(false).read_only(true));
            Ok(Box::new(SqliteStore::for_export(pool.await?).await?))
        }
        Some(("postgres" | "postgresql", rest)) if is_unambiguous(rest) => {
            let options: PgConnectOptions = url.parse().or(Err(Failure::Url))?;
            let pool = PgPoolOptions::new().acquire_timeout(CONNECT_WITHIN).connect_with(options);
            Ok(Box::new(PostgresStore::for_export(pool.await?).await?))
        }
        _ => Err(Failure::Url),
    }
}

/// Whether no `@` follows the host. One there means that an unescaped password ran into the path or
/// the query, which the database's error message would quote.
fn is_unambiguous(after_scheme: &str) -> bool {
    after_scheme.strip_prefix("//").is_some_and(|rest| {
        rest.split_once(['/', '?', '#']).is_none_or(|(_, past_host)| !past_host.contains('@'))
    })
}
