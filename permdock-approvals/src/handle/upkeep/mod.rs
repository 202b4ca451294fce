//! What the handle does by itself: sweeping, sealing, delivering and erasing.
//!
//! Each is a task on the app's runtime. Instances need no leader, because every step is a
//! conditional write that only one of them can win.

mod courier;
mod operating;
mod sealer;
mod sweeper;

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::instrument::WithSubscriber;

pub(super) use self::courier::Courier;
use super::ledger::Ledger;
use crate::error::Outage;

/// How often the journal and the outbox are read for what other processes have written.
const TICK: Duration = Duration::from_millis(400);
const SWEEP_PERIOD: Duration = Duration::from_secs(1);
const ERASE_PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Upkeep {
    pub(super) couriers: Vec<Courier>,
    pub(super) notifier_names: Vec<String>,
    pub(super) retention: Option<Duration>,
    /// When the app replaced the clock.
    pub(super) own_clock_since: Option<Instant>,
    pub(super) ledger: Weak<Ledger>,
    pub(super) given_up: AtomicU64,
    is_running: AtomicBool,
    /// Set once every clone of the handle is dropped.
    is_over: watch::Sender<bool>,
    /// How many changes sweeps have made since the app last asked. Each sweep holds it.
    swept: Mutex<usize>,
}

/// The tasks end with the runtime that they are on, and may then be started on another.
struct Running(Arc<Ledger>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.upkeep.is_running.store(false, Ordering::Release);
    }
}

impl Upkeep {
    /// Starts the tasks on the current runtime, if there is one and they are not running.
    pub(super) fn keep_running(&self) {
        if !self.is_running.load(Ordering::Acquire)
            && let (Ok(runtime), Some(ledger)) = (Handle::try_current(), self.ledger.upgrade())
            && ledger.store.is_some()
            && !self.is_running.swap(true, Ordering::AcqRel)
        {
            runtime.spawn(run(Running(ledger)).with_current_subscriber());
        }
    }

    /// Has the tasks end, once what is due has been sealed and delivered.
    pub(super) fn end(&self) {
        self.is_over.send_replace(true);
        self.wake_couriers();
    }

    pub(super) fn wake_couriers(&self) {
        self.couriers.iter().for_each(Courier::wake);
    }

    fn is_over(&self) -> bool {
        *self.is_over.borrow()
    }
}

#[derive(Clone, Copy)]
enum Job {
    Seal,
    Sweep,
    Erase,
    Listen,
    Deliver(usize),
}

/// Boxed, because its tasks use the store, which starts it.
fn run(running: Running) -> std::pin::Pin<Box<dyn Future<Output = ()> + Send>> {
    Box::pin(async move {
        let couriers = (0..running.0.upkeep.couriers.len()).map(Job::Deliver);
        let jobs = [Job::Seal, Job::Sweep, Job::Erase, Job::Listen].into_iter().chain(couriers);
        let tasks = jobs.map(|job| Arc::clone(&running.0).work(job).with_current_subscriber());
        let mut tasks: JoinSet<()> = tasks.collect();
        while tasks.join_next().await.is_some() {}
    })
}

impl Ledger {
    async fn work(self: Arc<Self>, job: Job) {
        match job {
            Job::Seal => self.repeat("seal its evidence", TICK, || self.seal()).await,
            Job::Sweep => {
                self.until_over(self.repeat("sweep", SWEEP_PERIOD, || self.sweep())).await
            }
            Job::Erase => {
                self.until_over(self.repeat("erase", ERASE_PERIOD, || self.erase())).await
            }
            Job::Listen => self.until_over(self.listen()).await,
            Job::Deliver(courier) => self.upkeep.couriers[courier].run(&self).await,
        }
    }

    /// Does a step after each period, and a last time once the handle is dropped.
    async fn repeat<F: Future<Output = Result<(), Outage>>>(
        &self,
        what: &'static str,
        period: Duration,
        step: impl Fn() -> F,
    ) {
        let (mut over, mut trouble) = (self.upkeep.is_over.subscribe(), Trouble::default());
        loop {
            let is_last = timeout(period, over.wait_for(|&over| over)).await.is_ok();
            trouble.note(what, &step().await);
            if is_last {
                return;
            }
        }
    }

    async fn until_over(&self, work: impl Future<Output = ()>) {
        let mut over = self.upkeep.is_over.subscribe();
        let (mut over, mut work) = (pin!(over.wait_for(|&over| over)), pin!(work));
        poll_fn(|context| match over.as_mut().poll(context) {
            Poll::Ready(_) => Poll::Ready(()),
            Poll::Pending => work.as_mut().poll(context),
        })
        .await;
    }

    /// Has the store wake waiters for the changes of other processes, from the first wait on.
    async fn listen(&self) {
        self.waiters.are_wanted().await;
        let wake = |id: Option<&str>| match id.and_then(|id| id.parse().ok()) {
            Some(id) => self.waiters.wake(id),
            None => self.waiters.wake_all(),
        };
        if let Some(store) = &self.store {
            store.listen(&wake).await;
        }
    }
}

/// Logs a step that keeps failing once a minute, and not at every try.
#[derive(Default)]
struct Trouble(Option<Instant>);

impl Trouble {
    fn note<T>(&mut self, what: &'static str, result: &Result<T, Outage>) {
        if let Err(outage) = result
            && self.0.is_none_or(|logged| logged.elapsed() >= Duration::from_secs(60))
        {
            tracing::error!(cause = ?outage.to_string(), "PermDock could not {what}, and will try again");
            self.0 = Some(Instant::now());
        }
    }
}
