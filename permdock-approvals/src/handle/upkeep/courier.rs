//! Takes one notifier's events from the outbox, and records what became of each.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;
use tracing::Dispatch;

use super::{TICK, Trouble};
use crate::error::{BoxError, Outage};
use crate::events::{ApprovalEvent, Notifier, Retry, pause_after};
use crate::evidence::Entry;
use crate::evidence::witness::{ENTRY_TYPE, EVENT_TYPE, offered};
use crate::handle::ledger::Ledger;
use crate::request::{Proof, Request};
use crate::store::{Delivery, Fate, Round};

const AT_ONCE: usize = 16;
/// Longer than the longest timeout of a webhook.
const LONGEST_ATTEMPT: Duration = Duration::from_mins(6);

// The rest are in milliseconds.
/// How long after an instance dies another takes over the events that it was delivering.
const LEASE: i64 = 10_000;
const RENEW_LEASE_AFTER: i64 = 3_000;
/// How long events are kept coming for a notifier that no instance has.
const SUBSCRIPTION: i64 = 7 * 24 * 3_600_000;
const RENEW_SUBSCRIPTION_AFTER: i64 = 3_600_000;

pub(crate) struct Courier {
    name: String,
    notifier: Box<dyn Notifier>,
    runtime: Handle,
    wake: Notify,
    desk: Mutex<Desk>,
}

#[derive(Default)]
struct Desk {
    /// The deliveries under way, and when each one's lease was last renewed.
    held: HashMap<i64, i64>,
    /// Those that have ended, until the store has heard of it.
    ended: Vec<(i64, Fate)>,
    /// Each is dropped once nothing is under way or due.
    flushes: Vec<oneshot::Sender<()>>,
}

impl Courier {
    pub(crate) fn new(name: String, notifier: Box<dyn Notifier>, runtime: Handle) -> Self {
        Self { name, notifier, runtime, wake: Notify::new(), desk: Mutex::default() }
    }

    pub(super) fn wake(&self) {
        self.wake.notify_one();
    }

    /// Waits until every event that is due has had its attempt.
    pub(super) async fn flush(&self) {
        let (flush, flushed) = oneshot::channel();
        self.desk().flushes.push(flush);
        self.wake();
        _ = flushed.await;
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn run(&self, ledger: &Arc<Ledger>) {
        let (mut subscribed, mut trouble) = (i64::MIN, Trouble::default());
        loop {
            // Read before the round, which then sees all that was written before either.
            let (is_last, flushes) = (ledger.upkeep.is_over(), self.desk().flushes.len());
            let round = async {
                let now = ledger.delivery_time();
                if now >= subscribed.saturating_add(RENEW_SUBSCRIPTION_AFTER) {
                    ledger
                        .in_time(ledger.store()?.subscribe(&self.name, now + SUBSCRIPTION))
                        .await?;
                    subscribed = now;
                }
                self.round(ledger, now).await
            };
            let round = round.await;
            trouble.note("deliver events", &round);
            if round.unwrap_or(true) {
                self.desk().flushes.drain(..flushes);
                if is_last {
                    return;
                }
            }
            _ = timeout(TICK, self.wake.notified()).await;
        }
    }

    /// One visit to the store. Says whether nothing is under way or due.
    async fn round(&self, ledger: &Arc<Ledger>, now: i64) -> Result<bool, Outage> {
        let (fates, ended, limit) = {
            let desk = self.desk();
            let aging =
                desk.held.iter().filter(|(_, renewed)| now - **renewed >= RENEW_LEASE_AFTER);
            let renewals = aging.map(|(&sequence, _)| (sequence, Fate::Held(now + LEASE)));
            let fates: Vec<_> = desk.ended.iter().copied().chain(renewals).collect();
            (fates, desk.ended.len(), AT_ONCE.saturating_sub(desk.held.len()) as u32)
        };
        let round = Round { notifier: &self.name, fates: &fates, limit, now, until: now + LEASE };
        let taken = ledger.in_time(ledger.store()?.deliver(round)).await?;
        let mut desk = self.desk();
        desk.ended.drain(..ended);
        for (sequence, _) in &fates[ended..] {
            desk.held.entry(*sequence).and_modify(|renewed| *renewed = now);
        }
        for delivery in taken {
            // One whose lease ran out while it was under way here comes back to this instance too.
            let has_ended = desk.ended.iter().any(|(sequence, _)| *sequence == delivery.sequence);
            if !has_ended && desk.held.insert(delivery.sequence, now).is_none() {
                self.start(Arc::clone(ledger), delivery);
            }
        }
        Ok(desk.held.is_empty() && desk.ended.is_empty())
    }

    /// On a thread of its own, since a notifier may block.
    fn start(&self, ledger: Arc<Ledger>, delivery: Delivery) {
        let (name, subscriber) =
            (self.name.clone(), tracing::dispatcher::get_default(Dispatch::clone));
        self.runtime.spawn_blocking(move || {
            let _subscriber = tracing::dispatcher::set_default(&subscriber);
            if let Some(own) = ledger.upkeep.couriers.iter().find(|courier| courier.name == name) {
                let fate = own.attempt(&ledger, &delivery);
                let mut desk = own.desk();
                desk.held.remove(&delivery.sequence);
                desk.ended.push((delivery.sequence, fate));
                own.wake();
            }
        });
    }

    fn attempt(&self, ledger: &Ledger, delivery: &Delivery) -> Fate {
        let notifying = async {
            timeout(LONGEST_ATTEMPT, self.notifier.notify(&ledger.event(delivery)?)).await?
        };
        let attempt = catch_unwind(AssertUnwindSafe(|| self.runtime.block_on(notifying)));
        let Err(error) = attempt.unwrap_or_else(|_| Err("it panicked".into())) else {
            return Fate::Delivered;
        };
        let (notifier, cause) = (&self.name, error.to_string());
        let Some(pause) = pause_after(&*self.notifier, delivery.failures, &error) else {
            tracing::error!(?notifier, ?cause, "PermDock gave up on an event");
            ledger.upkeep.given_up.fetch_add(1, Ordering::Relaxed);
            return Fate::GivenUp;
        };
        tracing::warn!(
            ?notifier,
            ?cause,
            ?pause,
            "a PermDock event was not delivered, and will be tried again"
        );
        let pause = i64::try_from(pause.as_millis()).unwrap_or(i64::MAX);
        Fate::Failed(ledger.delivery_time().saturating_add(pause))
    }
}

impl Ledger {
    /// A test's clock may stand still, and a short pause must end all the same.
    fn delivery_time(&self) -> i64 {
        let passed = self.upkeep.own_clock_since.map_or(0, |since| since.elapsed().as_millis());
        self.now().as_millisecond().saturating_add(passed as i64)
    }

    /// With a key, only what a holder of one wrote is told, since a receiver may act on it.
    fn event(
        &self,
        Delivery { entry: text, document, .. }: &Delivery,
    ) -> Result<ApprovalEvent, BoxError> {
        let never = |why: &str| BoxError::from(Retry::Never(why.into()));
        if let Some(keys) = &self.keys {
            let is_sound = |kind, text| keys.check(kind, offered(text)) == Proof::Sound;
            if keys.lacks_key_of(&offered(text)) {
                return Err("it is signed with a key that this instance lacks".into());
            }
            if !is_sound(ENTRY_TYPE, text) || !is_sound(EVENT_TYPE, document) {
                return Err(never("no holder of the signing key wrote it"));
            }
        }
        let event = Entry::read(text).zip(Request::from_document(document).ok());
        let event = event.and_then(|(entry, request)| {
            let change = (Some(request.id), Some(request.bookkeeping.revision));
            let kind = entry.happening().filter(|_| (entry.request, entry.revision) == change)?;
            let link = self.link(&request);
            Some(ApprovalEvent::new(kind, entry.at?, text, request, link))
        });
        event.ok_or_else(|| never("it is damaged"))
    }
}
