//! The binary on Postgres.

use permdock_approvals::PostgresStore;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;

use crate::evidence::bank::{Bank, entries};

const KEY: &str = "--public-key key.pub";

/// A new database on the server for tests. A failed test leaves it to be examined.
pub struct Database {
    url: String,
    server: String,
    name: String,
}

impl Database {
    pub async fn create() -> Self {
        let server = std::env::var("PERMDOCK_POSTGRES_URL")
            .expect("PERMDOCK_POSTGRES_URL must name a Postgres server for tests");
        let mut connection = PgConnection::connect(&server).await.unwrap();
        let name = sqlx::query_scalar("SELECT 'permdock_cli_' || md5(random()::text)");
        let name: String = name.fetch_one(&mut connection).await.unwrap();
        execute(&server, format!("CREATE DATABASE {name}")).await;
        let separator = if server.contains('?') { '&' } else { '?' };
        Self { url: format!("{server}{separator}dbname={name}"), server, name }
    }

    pub async fn bank(&self) -> Bank {
        Bank::on(PostgresStore::open(&self.url).await.unwrap(), &self.url, TempDir::new().unwrap())
    }

    pub async fn execute(&self, sql: impl Into<String>) {
        execute(&self.url, sql.into()).await;
    }

    pub async fn remove(self) {
        execute(&self.server, format!("DROP DATABASE {} WITH (FORCE)", self.name)).await;
    }
}

async fn execute(url: &str, sql: String) {
    PgConnection::connect(url).await.unwrap().execute(AssertSqlSafe(sql)).await.unwrap();
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn an_export_tells_the_same_story_as_on_sqlite_and_verifies() {
    let database = Database::create().await;
    let (bank, _) = database.bank().await.after_history().await;
    let read_only =
        format!("ALTER DATABASE {} SET default_transaction_read_only = on", database.name);
    database.execute(read_only).await;
    let story = |export: &str| -> Vec<_> {
        let entries = entries(export).into_iter();
        entries.map(|entry| ["tenant", "type", "at", "by"].map(|key| entry[key].clone())).collect()
    };

    let export = bank.export("--signing-key key.pem");
    assert_eq!(story(&export), story(&Bank::with_history().await.0.export("")));
    bank.verify(&export, &format!("{KEY} --sealed")).says(0, "10 records in 2 chains");
    bank.verify(bank.export("--tenant globex"), KEY).says(0, "2 records in 1 chain");
    database.remove().await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_record_changed_in_the_database_is_named() {
    let database = Database::create().await;
    let (bank, _) = database.bank().await.after_history().await;
    // From the end backwards, so that each is the first flaw.
    for (change, position, flaw) in [
        ("DELETE FROM permdock_evidence", 8, "was removed"),
        ("UPDATE permdock_evidence SET entry = replace(entry, 'tess', 'mallory')", 3, "was edited"),
    ] {
        database.execute(format!("{change} WHERE position = {position}")).await;
        let named = format!(r#"record {position} of tenant "acme" {flaw}"#);
        bank.verify(bank.export(""), KEY).says(1, &named);
    }
    database.remove().await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn no_schema_is_created_and_a_newer_one_is_refused() {
    let (database, bank) = (Database::create().await, Bank::new().await);
    let export = || bank.run(&format!("evidence export --database {}", database.url));
    export().says(2, "run its migrations first");
    // This would fail had the export created a table.
    database.execute(bank.run("migrations postgres").out).await;
    bank.verify(export().out, "").says(0, "0 records in 0 chains");
    database.execute("INSERT INTO permdock_migrations VALUES (1000)").await;
    export().says(2, "1000");
    database.remove().await;
}
