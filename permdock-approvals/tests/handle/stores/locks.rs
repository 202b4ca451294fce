//! What others meet while a Postgres transaction that has consumed stays open.

use std::time::Duration;

use permdock_approvals::{PermDock, Refusal};
use permdock_tests::Clock;
use permdock_tests::stores::until;
use sqlx::{Executor, PgPool};

use crate::stores::bank::*;
use permdock_tests::database::PostgresDatabase;

#[tokio::test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn an_open_transaction_holds_up_only_its_quota_and_those_who_gave_up_spend_nothing() {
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
    assert_eq!(evidence(&store).await, before + 2);
}

async fn approved_for(bank: &Bank, name: &str) -> (Subject, permdock_core::Token) {
    let teller = person(name, "acme", Role::Teller);
    let id = asked(bank.enforce(&teller, money::Send, &5).await).id;
    (teller, bank.approve(&manager(0), id, None).await.unwrap().token)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn nobody_waits_for_a_stalled_handler_or_for_those_who_retry_its_call() {
    let database = PostgresDatabase::create().await;
    let (bank, pool) =
        (bank(database.store().await), PgPool::connect(&database.url).await.unwrap());
    let (mut stalled, mut retries) = (Vec::new(), tokio::task::JoinSet::new());
    // More of them than the store has connections.
    for name in ["a", "b", "c", "d", "e", "f"] {
        let (teller, token) = approved_for(&bank, name).await;
        let claim = bank.claim(&teller, money::Send, &5, Some(token)).await.unwrap();
        let mut transaction = pool.begin().await.unwrap();
        claim.consume(&mut transaction).await.unwrap();
        stalled.push(transaction);
        for bank in std::iter::repeat_n(bank.clone(), 10) {
            let teller = person(name, "acme", Role::Teller);
            retries.spawn(async move { bank.resume(&teller, money::Send, &5, token).await });
        }
    }
    let others = together(10, |number| {
        let bank = bank.clone();
        async move {
            let (teller, token) = approved_for(&bank, &number.to_string()).await;
            bank.resume(&teller, money::Send, &5, token).await.unwrap();
        }
    });
    others.await;
    until("the sealing", async || bank.health().await.unwrap().unsealed == 0).await;
    assert!(retries.try_join_next().is_none());

    for transaction in stalled {
        transaction.rollback().await.unwrap();
    }
    assert_eq!(retries.join_all().await.iter().filter(|resumed| resumed.is_ok()).count(), 6);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn sixteen_approvals_are_consumed_at_once_under_repeatable_read() {
    let database = PostgresDatabase::create().await;
    database.set("default_transaction_isolation = 'repeatable read'").await;
    let pool = sqlx::postgres::PgPoolOptions::new().max_connections(16);
    let (bank, pool) = (bank(database.store().await), pool.connect(&database.url).await.unwrap());
    let mut begun = Vec::new();
    for number in 0..16 {
        let approved = approved_for(&bank, &number.to_string()).await;
        let mut transaction = pool.begin().await.unwrap();
        transaction.execute("SET LOCAL lock_timeout = '7s'; SELECT 1").await.unwrap();
        begun.push((approved, transaction));
    }
    for ((teller, token), transaction) in &mut begun {
        let claim = bank.claim(teller, money::Send, &5, Some(*token)).await.unwrap();
        claim.consume(transaction).await.unwrap();
    }
    for (_, mut transaction) in begun {
        let setting = sqlx::query_scalar::<_, String>("SHOW lock_timeout");
        assert_eq!(setting.fetch_one(&mut *transaction).await.unwrap(), "7s");
        transaction.commit().await.unwrap();
    }
    assert_eq!(evidence(&database.store().await).await, 16 * 4);
}
