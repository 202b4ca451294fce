//! What format 1 stored must open for ever. Add fixtures for a new format; never regenerate these.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use permdock_approvals::Status;
use serde_json::Value;
use sha2::{Digest, Sha256};
use sqlx::{Connection, Executor, SqliteConnection};

use crate::evidence::bank::{Bank, entries, treasurer};
use crate::evidence::postgres::Database;

fn fixture(name: &str) -> String {
    let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

#[tokio::test]
async fn a_stored_database_opens_and_its_approved_call_resumes_once() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("sqlite://{}?mode=rwc", folder.path().join("bank.db").display());
    let mut connection = SqliteConnection::connect(&url).await.unwrap();
    connection.execute(sqlx::AssertSqlSafe(fixture("store-v1.sql"))).await.unwrap();
    connection.close().await.unwrap();
    carries_on(&Bank::within(folder).await).await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_stored_postgres_database_opens_and_its_approved_call_resumes_once() {
    let database = Database::create().await;
    database.execute(fixture("store-v1-postgres.sql")).await;
    carries_on(&database.bank().await).await;
    database.remove().await;
}

/// Both stored databases hold the same three requests: one pending, one approved and one spent.
async fn carries_on(bank: &Bank) {
    assert_eq!(entries(&bank.export("")), entries(&fixture("evidence-v1.jsonl")));

    let token = fixture("token-v1.txt").trim().parse().unwrap();
    assert!(bank.resume("acme", 200, token).await);
    assert!(!bank.resume("acme", 200, token).await);

    let consumed = fixture("consumed-token-v1.txt").trim().parse().unwrap();
    assert!(!bank.resume("acme", 300, consumed).await);

    let pending = bank.ask("acme", 100).await.id;
    assert!(fixture("store-v1.sql").contains(&pending.to_string()));
    let answered = bank.permdock.approve(&treasurer("acme"), pending, None).await.unwrap();
    assert_eq!(answered.status, Status::Approved);
    bank.ask("acme", 400).await;
    bank.seal().await;
    std::fs::write(bank.path("old.jsonl"), fixture("evidence-v1.jsonl")).unwrap();
    let ran = bank.verify(bank.export(""), "--public-key key.pub --since old.jsonl");
    ran.says(0, "12 records in 1 chain.");
}

#[tokio::test]
async fn a_stored_database_exports_without_being_migrated() {
    let bank = Bank::new().await;
    let url = format!("sqlite://{}?mode=rwc", bank.path("old.db").display());
    let mut connection = SqliteConnection::connect(&url).await.unwrap();
    connection.execute(sqlx::AssertSqlSafe(fixture("store-v1.sql"))).await.unwrap();
    let export = bank.run("evidence export --database sqlite://old.db").out;
    bank.verify(export, "--public-key key.pub").says(0, "8 records in 1 chain");
    assert_eq!(connection.fetch_all("SELECT 1 FROM permdock_migrations").await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_stored_export_verifies() {
    let ran =
        Bank::new().await.verify(fixture("evidence-v1.jsonl"), "--public-key key.pub --sealed");
    ran.says(0, "8 records in 1 chain");
}

#[test]
fn hashes_are_as_the_manual_says() {
    let mut previous = String::new();
    for (position, line) in (1..=8).zip(fixture("evidence-v1.jsonl").lines().skip(2)) {
        let entry = line.split_once(r#""entry":"#).unwrap().1.rsplit_once(r#","hash":"#).unwrap().0;
        previous =
            URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{position}\n{previous}\n{entry}")));
        assert_eq!(serde_json::from_str::<Value>(line).unwrap()["record"]["hash"], previous);
    }
    assert!(!previous.is_empty());
}
