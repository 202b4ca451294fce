//! An empty database of either kind, with a handle and a bare connection to it.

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
                scratch::empty_directory(&format!("sqlite-{name}"))?;
                let store = SqliteStore::open(&self.url(name)?).await?;
                Ok((PermDock::new(store), self.connect(name).await?))
            }
            Self::Postgres => {
                let (schema, mut bare) = (schema(name), self.connect(name).await?);
                bare.run(&format!("DROP SCHEMA IF EXISTS {schema} CASCADE")).await?;
                bare.run(&format!("CREATE SCHEMA {schema}")).await?;
                Ok((PermDock::new(PostgresStore::open(&self.url(name)?).await?), bare))
            }
        }
    }

    /// Another connection to the database that [`empty`](Self::empty) made.
    pub async fn connect(self, name: &str) -> Result<Bare> {
        let url = self.url(name)?;
        Ok(match self {
            Self::Sqlite => {
                let options =
                    url.parse::<SqliteConnectOptions>()?.synchronous(SqliteSynchronous::Full);
                Bare::Sqlite(SqliteConnection::connect_with(&options).await?)
            }
            Self::Postgres => Bare::Postgres(PgConnection::connect(&url).await?),
        })
    }

    pub fn url(self, name: &str) -> Result<String> {
        match self {
            Self::Sqlite => {
                // Under `target`, since the system's temporary directory may be in memory.
                let directory = scratch::directory(&format!("sqlite-{name}"))?;
                Ok(format!("sqlite://{}", directory.join("approvals.db").display()))
            }
            Self::Postgres => {
                let url = std::env::var("PERMDOCK_POSTGRES_URL")
                    .map_err(|_| "set PERMDOCK_POSTGRES_URL to a scratch database")?;
                let separator = if url.contains('?') { '&' } else { '?' };
                Ok(format!("{url}{separator}options[search_path]={}", schema(name)))
            }
        }
    }
}

fn schema(name: &str) -> String {
    format!("permdock_bench_{name}")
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
