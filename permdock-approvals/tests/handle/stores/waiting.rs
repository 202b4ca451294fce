//! A verdict on one instance wakes a waiter on another.
//!
//! A waiter also looks by itself every two seconds, so these tests overhear the wake instead of
//! timing it.

use permdock_approvals::{RequestId, Status};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinHandle;

use crate::stores::bank::*;
use crate::stores::wrapped::{Twist, Wrapped};
use permdock_tests::database::PostgresDatabase;

async fn ask_and_wait(bank: &Bank, amount: u64) -> (RequestId, JoinHandle<Status>) {
    let (id, bank) = (asked(bank.enforce(&teller(), money::Send, &amount).await).id, bank.clone());
    (id, tokio::spawn(async move { bank.wait(&teller(), id, PATIENCE).await.unwrap().status }))
}

async fn next(wakes: &mut UnboundedReceiver<Option<String>>) -> Option<String> {
    tokio::time::timeout(PATIENCE, wakes.recv()).await.unwrap().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
async fn a_waiter_wakes_for_another_instance_even_after_losing_its_connection() {
    let (database, (heard, mut wakes)) = (PostgresDatabase::create().await, unbounded_channel());
    let here = bank(Wrapped { inner: database.store().await, twist: Twist::Overheard(heard) });
    let there = bank(database.store().await);

    let (id, waiter) = ask_and_wait(&here, 5).await;
    assert_eq!(next(&mut wakes).await, None, "everyone is woken once the store listens");
    there.approve(&manager(0), id, None).await.unwrap();
    assert_eq!(next(&mut wakes).await, Some(id.to_string()));
    assert_eq!(waiter.await.unwrap(), Status::Approved);

    let (id, waiter) = ask_and_wait(&here, 6).await;
    let terminate = sqlx::query_scalar(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE datname = current_database() AND query LIKE 'LISTEN%'",
    );
    let terminated: Vec<bool> = terminate.fetch_all(&database.pool().await).await.unwrap();
    assert_eq!(terminated, [true]);
    assert_eq!(next(&mut wakes).await, None, "a verdict may have been missed meanwhile");
    there.reject(&manager(0), id, None).await.unwrap();
    assert_eq!(next(&mut wakes).await, Some(id.to_string()));
    assert_eq!(waiter.await.unwrap(), Status::Rejected);
}
