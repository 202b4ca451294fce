//! Opens a store for reading, without creating or migrating it.

use std::time::Duration;

use permdock_approvals::store::Store;
use permdock_approvals::{PostgresStore, SqliteStore};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool};

use crate::failure::Failure;

const CONNECT_WITHIN: Duration = Duration::from_secs(10);

/// A parser's own error is dropped, because it may quote the URL.
pub(crate) async fn open(url: &str) -> Result<Box<dyn Store>, Failure> {
    match url.split_once(':') {
        Some(("sqlite", _)) => {
            let options: SqliteConnectOptions = url.parse().or(Err(Failure::Url))?;
            let pool = SqlitePool::connect_with(options.create_if_missing(false).read_only(true));
            Ok(Box::new(SqliteStore::migrated(pool.await?).await?))
        }
        Some(("postgres" | "postgresql", rest)) if is_unambiguous(rest) => {
            let options: PgConnectOptions = url.parse().or(Err(Failure::Url))?;
            let pool = PgPoolOptions::new().acquire_timeout(CONNECT_WITHIN).connect_with(options);
            Ok(Box::new(PostgresStore::migrated(pool.await?).await?))
        }
        _ => Err(Failure::Url),
    }
}

/// An `@` past the host means that a password spilled into a part which a server's error quotes.
fn is_unambiguous(after_scheme: &str) -> bool {
    after_scheme.strip_prefix("//").is_some_and(|rest| {
        rest.split_once(['/', '?', '#']).is_none_or(|(_, past_host)| !past_host.contains('@'))
    })
}
