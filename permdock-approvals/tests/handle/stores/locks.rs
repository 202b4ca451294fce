//! What others meet while a Postgres transaction that has consumed stays open.

use std::time::Duration;

use permdock_approvals::{PermDock, Refusal};
use permdock_tests::Clock;

use crate::stores::bank::*;
use permdock_tests::database::PostgresDatabase;

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn an_open_transaction_holds_up_only_its_tenant_and_those_who_gave_up_spend_nothing() {
    let database = PostgresDatabase::create().await;
    let (store, pool, tess) = (database.store().await, database.pool().await, teller());
    let bank = bank(store.clone());
    let (held, blocked) = (approved(&bank, 5).await.token, approved(&bank, 6).await.token);
    let before = evidence(&store).await;
    let hasty = PermDock::builder().store(database.store().await).deadline(Duration::from_secs(2));
    let hasty: Bank = hasty.clock(Clock::default().reader()).build().unwrap();

    let claim = bank.claim(&tess, money::Send, &5, Some(held)).await.unwrap();
    let mut holder = pool.begin().await.unwrap();
    claim.consume(&mut holder).await.unwrap();
    asked(bank.enforce(&person("tom", "globex", Role::Teller), money::Send, &5).await);

    let claim = hasty.claim(&tess, money::Send, &6, Some(blocked)).await.unwrap();
    let mut careless = pool.begin().await.unwrap();
    let gave_up =
        tokio::join!(claim.consume(&mut careless), hasty.resume(&tess, money::Send, &6, blocked));
    assert!(
        matches!(gave_up, (Err(Refusal::Unavailable(_)), Err(Refusal::Unavailable(_)))),
        "{gave_up:?}"
    );
    holder.rollback().await.unwrap();
    careless.commit().await.unwrap();

    let resumed = bank.resume(&tess, money::Send, &6, blocked).await.unwrap();
    assert_eq!(resumed.quota().unwrap().remaining, 1);
    assert_eq!(evidence(&store).await, before + 1);
}
