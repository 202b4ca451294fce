//! An approval and its quota commit or roll back with a SeaORM transaction.

use permdock_approvals::{PostgresStore, SqliteStore};
use permdock_core::Reason;
use permdock_tests::database::{PostgresDatabase, SqliteFile};
use sea_orm::{Database, TransactionTrait};

use crate::stores::bank::*;

async fn spends_once_and_only_on_commit(bank: Bank, url: &str) {
    let (database, tess) = (Database::connect(url).await.unwrap(), teller());
    let token = approved(&bank, 5).await.token;
    let claim = async || bank.claim(&tess, money::Send, &5, Some(token)).await.unwrap();
    let (rolled_back, committed, late) = (claim().await, claim().await, claim().await);

    let mut transaction = database.begin().await.unwrap();
    rolled_back.consume(&mut transaction).await.unwrap();
    transaction.rollback().await.unwrap();

    let mut transaction = database.begin().await.unwrap();
    let clearance = committed.consume(&mut transaction).await.unwrap();
    assert_eq!(clearance.quota().unwrap().remaining, 1);
    transaction.commit().await.unwrap();

    // The refusal must leave nothing behind for this commit.
    let mut transaction = database.begin().await.unwrap();
    assert!(is_denied(&late.consume(&mut transaction).await, Reason::Approval));
    transaction.commit().await.unwrap();
    let other = approved(&bank, 6).await.token;
    let clearance = bank.resume(&tess, money::Send, &6, other).await.unwrap();
    assert_eq!(clearance.quota().unwrap().remaining, 0);
}

#[tokio::test]
async fn sqlite() {
    let file = SqliteFile::create().await;
    let store = SqliteStore::open(&file.url).await.unwrap();
    spends_once_and_only_on_commit(bank(store), &file.url).await;
}

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn postgres() {
    let database = PostgresDatabase::create().await;
    let store = PostgresStore::open(&database.url).await.unwrap();
    spends_once_and_only_on_commit(bank(store), &database.url).await;
}
