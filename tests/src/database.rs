//! A fresh database for each test.

use permdock_approvals::PostgresStore;
use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, PgPool};
use tempfile::TempDir;

pub struct SqliteFile {
    pub url: String,
    _folder: TempDir,
}

impl SqliteFile {
    pub async fn create() -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite://{}?mode=rwc", folder.path().join("store.db").display());
        Self { url, _folder: folder }
    }
}

pub struct PostgresDatabase {
    pub url: String,
    server: String,
    name: String,
}

impl PostgresDatabase {
    pub async fn create() -> Self {
        let server = std::env::var("PERMDOCK_POSTGRES_URL")
            .expect("PERMDOCK_POSTGRES_URL must name a Postgres server for tests");
        let name = format!("permdock_test_{}", uuid::Uuid::new_v4().simple());
        execute(&server, format!("CREATE DATABASE {name}")).await.unwrap();
        let separator = if server.contains('?') { '&' } else { '?' };
        Self { url: format!("{server}{separator}dbname={name}"), server, name }
    }

    /// Sets a default for connections that are opened from now on.
    pub async fn set(&self, setting: &str) {
        execute(&self.server, format!("ALTER DATABASE {} SET {setting}", self.name)).await.unwrap();
    }

    /// Small, so that tests which run together fit in a server's connection limit.
    pub async fn pool(&self) -> PgPool {
        PgPoolOptions::new().max_connections(4).connect(&self.url).await.unwrap()
    }

    /// With a pool of its own, as another instance would have.
    pub async fn store(&self) -> PostgresStore {
        PostgresStore::new(self.pool().await).await.unwrap()
    }
}

impl Drop for PostgresDatabase {
    fn drop(&mut self) {
        let dropping = execute(&self.server, format!("DROP DATABASE {} WITH (FORCE)", self.name));
        // The test's own runtime cannot be blocked on.
        std::thread::scope(|scope| {
            scope.spawn(|| _ = tokio::runtime::Runtime::new().unwrap().block_on(dropping));
        });
    }
}

async fn execute(url: &str, statement: String) -> sqlx::Result<()> {
    let mut connection = PgConnection::connect(url).await?;
    connection.execute(AssertSqlSafe(statement)).await?;
    connection.close().await
}
