//! What an app calls to watch, hurry or end the upkeep.

use std::sync::atomic::Ordering;
use std::time::Duration;

use permdock_core::Policy;
use tokio::time::{MissedTickBehavior, timeout};

use super::Trouble;
use crate::error::Outage;
use crate::events::Queue;
use crate::handle::permdock::{PermDock, Shared};
use crate::store::Backlog;

impl<V: Policy> PermDock<V> {
    /// Reaches the store, for a readiness probe, and says how much work it holds.
    pub async fn health(&self) -> Result<Backlog, Outage> {
        let ledger = &self.shared.ledger;
        match ledger.store {
            Some(_) => ledger.in_time(ledger.store()?.backlog()).await,
            None => Ok(Backlog::default()),
        }
    }

    /// How many events this handle has dropped because a sink was too far behind, or has given up
    /// on because a notifier kept failing.
    pub fn dropped_events(&self) -> u64 {
        let given_up = self.shared.ledger.upkeep.given_up.load(Ordering::Relaxed);
        given_up + self.shared.sinks.iter().map(Queue::dropped).sum::<u64>()
    }

    /// Offers every event that was given up to its notifier again. Returns how many.
    pub async fn redeliver(&self) -> Result<u64, Outage> {
        let ledger = &self.shared.ledger;
        let count = ledger.in_time(ledger.store()?.redeliver()).await?;
        ledger.upkeep.wake_couriers();
        Ok(count)
    }

    /// Does now what the handle otherwise does in its own time: it records the expiries and
    /// escalations that are due, and erases what is past its retention.
    ///
    /// Returns how many requests this handle has expired or escalated since the last call.
    pub async fn sweep(&self) -> Result<usize, Outage> {
        let ledger = &self.shared.ledger;
        ledger.sweep().await.and(ledger.erase().await)?;
        Ok(std::mem::take(&mut *ledger.upkeep.swept.lock().await))
    }

    /// Sweeps for ever, and logs outages. No app needs it, since the handle sweeps by itself.
    pub async fn sweep_every(self, period: Duration) {
        let mut ticks = tokio::time::interval(period.max(Duration::from_secs(1)));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut trouble = Trouble::default();
        loop {
            ticks.tick().await;
            trouble.note("sweep", &self.sweep().await);
        }
    }

    /// Seals the evidence, gives each due event its attempt and empties the sinks' queues, for at
    /// most the deadline. What is left stays in the store for the next instance.
    pub async fn flush(&self) {
        self.shared.flush().await;
    }

    /// Answers everyone who waits on a request, now and from now on. It then waits for the calls
    /// that are running on a spent approval, and [flushes](Self::flush).
    ///
    /// Call it when the signal to stop arrives, so that the server's graceful shutdown does not
    /// wait for long polls. Call it again once the server has stopped, for the calls that ended since.
    pub async fn shutdown(&self) {
        self.shared.ledger.waiters.dismiss();
        self.shared.running.closed().await;
        self.flush().await;
    }
}

impl Shared {
    async fn flush(&self) {
        let ledger = &self.ledger;
        let stored = async {
            if ledger.store.is_some() {
                Trouble::default().note("seal its evidence", &ledger.seal().await);
            }
            for courier in &ledger.upkeep.couriers {
                courier.flush().await;
            }
        };
        let queued = async {
            for sink in &self.sinks {
                sink.flush().await;
            }
        };
        // The sinks come second, and have had all that time on their own threads.
        _ = timeout(ledger.deadline, async { (stored.await, queued.await) }).await;
    }
}
