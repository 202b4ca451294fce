//! A notifier shares the app's pool, which here has one connection, so that losing it shows.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use permdock_approvals::{ApprovalEvent, BoxError, Notifier, async_trait};
use permdock_tests::Clock;
use sqlx::AnyPool;
use sqlx::any::{AnyPoolOptions, install_default_drivers};
use tokio::runtime::Builder;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use crate::notifications::support::{ask, builder};

struct Querying {
    pool: AnyPool,
    queried: UnboundedSender<()>,
    /// It blocks its thread until the sender is dropped.
    released: Mutex<mpsc::Receiver<()>>,
}

#[async_trait]
impl Notifier for Querying {
    async fn notify(&self, _: &ApprovalEvent) -> Result<(), BoxError> {
        let mut connection = self.pool.acquire().await?;
        sqlx::query("SELECT 1").execute(&mut *connection).await?;
        // Giving it back now takes several round trips, more than one `await` drives.
        let transaction = sqlx::Connection::begin(&mut *connection).await?;
        drop(transaction);
        drop(connection);
        tokio::task::yield_now().await;
        self.queried.send(())?;
        _ = self.released.lock().unwrap().recv();
        Ok(())
    }
}

/// The handle is built outside any runtime, and called from one like an actix worker's.
fn the_app_keeps_its_pool(url: &str) {
    install_default_drivers();
    let worker = Builder::new_current_thread().enable_all().build().unwrap();
    let options = AnyPoolOptions::new().max_connections(1);
    // Lazy, so that it is the notifier that opens the connection.
    let pool = worker.block_on(async { options.test_before_acquire(false).connect_lazy(url) });
    let pool = pool.unwrap();
    let ((queried, mut queries), (release, released)) = (unbounded_channel(), mpsc::channel());
    let notifier = Querying { pool: pool.clone(), queried, released: released.into() };
    let permdock = builder(&Clock::default()).notifier(notifier).build().unwrap();
    let query = async |when: &str| {
        let answer = timeout(Duration::from_secs(10), sqlx::query("SELECT 1").execute(&pool)).await;
        assert!(matches!(answer, Ok(Ok(_))), "{when}: {answer:?}");
    };
    worker.block_on(async {
        ask(&permdock, 0).await;
        queries.recv().await.unwrap();
        query("while the notifier blocks").await;
        drop(release);
        for build in 1..20 {
            ask(&permdock, build).await;
            queries.recv().await.unwrap();
            query("between events").await;
        }
        drop(permdock);
        assert_eq!(queries.recv().await, None);
        query("once the notifier is gone").await;
        pool.close().await;
    });
}

#[test]
fn a_notifier_strands_no_sqlite_connection() {
    the_app_keeps_its_pool("sqlite::memory:");
}

#[test]
#[ignore = "needs PERMDOCK_POSTGRES_URL"]
fn a_notifier_strands_no_postgres_connection() {
    the_app_keeps_its_pool(&std::env::var("PERMDOCK_POSTGRES_URL").unwrap());
}
