//! An empty database of either kind, with a handle and a bare connection to it.

use std::fs;

use permdock_approvals::{PermDock, PostgresStore, SqliteStore};
use sqlx::sqlite::{SqliteConnectOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

use crate::payouts::All;
use crate::{Result, scratch};

#[derive(Clone, Copy)]
pub enum Kind {
    Sqlite,
    Postgres,
}

pub enum Bare {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Kind {
    pub async fn empty(self, name: &str) -> Result<(PermDock<All>, Bare)> {
        match self {
            Self::Sqlite => {
                // Under `target`, since the system's temporary directory may be in memory.
                let directory = scratch::directory(&format!("sqlite-{name}"))?;
                fs::remove_dir_all(&directory)?;
                fs::create_dir(&directory)?;
                let url = format!("sqlite://{}", directory.join("approvals.db").display());
                let permdock = PermDock::new(SqliteStore::open(&url).await?);
                let options =
                    url.parse::<SqliteConnectOptions>()?.synchronous(SqliteSynchronous::Full);
                Ok((permdock, Bare::Sqlite(SqliteConnection::connect_with(&options).await?)))
            }
            Self::Postgres => {
                let url = std::env::var("PERMDOCK_POSTGRES_URL")
                    .map_err(|_| "set PERMDOCK_POSTGRES_URL to a scratch database")?;
                let schema = format!("permdock_bench_{name}");
                let separator = if url.contains('?') { '&' } else { '?' };
                let url = format!("{url}{separator}options[search_path]={schema}");
                let mut bare = Bare::Postgres(PgConnection::connect(&url).await?);
                bare.run(&format!("DROP SCHEMA IF EXISTS {schema} CASCADE")).await?;
                bare.run(&format!("CREATE SCHEMA {schema}")).await?;
                Ok((PermDock::new(PostgresStore::open(&url).await?), bare))
            }
        }
    }
}

impl Bare {
    pub async fn run(&mut self, sql: &str) -> Result {
        let sql = AssertSqlSafe(sql);
        match self {
            Self::Sqlite(connection) => _ = sqlx::query(sql).execute(connection).await?,
            Self::Postgres(connection) => _ = sqlx::query(sql).execute(connection).await?,
        }
        Ok(())
    }
}
