//! The app's next write must not vouch for a past that its key did not sign.

use permdock_approvals::{PermDock, SqliteStore};
use serde_json::Value;
use sqlx::{Connection, Executor, SqliteConnection};

use crate::evidence::bank::{Bank, key};

const KEY: &str = "--public-key key.pub";

fn url(bank: &Bank) -> String {
    format!("sqlite://{}", bank.path("bank.db").display())
}

async fn restart(bank: &mut Bank, seed: Option<u8>) {
    bank.seal().await;
    let builder = PermDock::builder().store(SqliteStore::open(&url(bank)).await.unwrap());
    bank.permdock = match seed {
        Some(seed) => builder.signing_key(key(seed)),
        None => builder,
    }
    .build()
    .unwrap();
}

#[tokio::test]
async fn a_tail_cut_off_in_the_database_still_shows_after_more_writes() {
    for signature in ["signature", "NULL"] {
        let bank = Bank::new().await;
        bank.approved("acme", 1).await;
        bank.seal().await;
        let cut = format!(
            "DELETE FROM permdock_evidence WHERE position > 1;
             UPDATE permdock_chains SET length = 1, hash = (SELECT hash FROM permdock_evidence), signature = {signature}"
        );
        let mut database = SqliteConnection::connect(&url(&bank)).await.unwrap();
        database.execute(sqlx::AssertSqlSafe(cut)).await.unwrap();
        bank.approved("acme", 2).await;
        bank.seal().await;
        bank.verify(bank.export(""), KEY)
            .says(1, r#"record 1 of tenant "acme" was the chain's head"#);
    }
}

#[tokio::test]
async fn a_changed_key_verifies_with_both() {
    let mut bank = Bank::new().await;
    bank.ask("acme", 1).await;
    restart(&mut bank, Some(2)).await;
    bank.approved("acme", 2).await;
    bank.seal().await;
    let export = bank.export("");
    bank.verify(&export, "--public-key other.pub").says(1, "record 1 ");
    bank.verify(&export, "--public-key other.pub --public-key key.pub").says(0, "5 records");
}

#[tokio::test]
async fn a_past_without_a_key_is_trusted_by_its_hash() {
    let mut bank = Bank::new().await;
    restart(&mut bank, None).await;
    bank.ask("ac\"me\u{7f}é\n", 1).await;
    restart(&mut bank, Some(1)).await;
    bank.ask("ac\"me\u{7f}é\n", 2).await;
    bank.seal().await;
    let export = bank.export("");
    let first: Value = serde_json::from_str(export.lines().nth(2).unwrap()).unwrap();
    let hash = first["record"]["hash"].as_str().unwrap();
    bank.verify(&export, &format!("{KEY} --trust another")).says(1, "record 1 ");
    bank.verify(&export, &format!("{KEY} --trust {hash}")).says(0, "3 records");
}

#[tokio::test]
async fn so_is_a_chain_that_has_not_been_written_since_the_key_came() {
    let mut bank = Bank::new().await;
    restart(&mut bank, None).await;
    bank.ask("acme", 1).await;
    restart(&mut bank, Some(1)).await;
    let export = bank.export("");
    let only: Value = serde_json::from_str(export.lines().nth(2).unwrap()).unwrap();
    bank.verify(&export, KEY).says(1, "record 1 ");
    let trust = format!("{KEY} --trust {}", only["record"]["hash"].as_str().unwrap());
    bank.verify(&export, &trust).says(0, "1 record");
}
