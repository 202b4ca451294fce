//! Wakes those who wait on a request when this process changes it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::request::RequestId;

#[derive(Default)]
pub(super) struct Waiters {
    senders: Mutex<HashMap<RequestId, watch::Sender<()>>>,
    has_had_one: watch::Sender<bool>,
    are_dismissed: AtomicBool,
}

pub(super) struct Changes<'a> {
    waiters: &'a Waiters,
    id: RequestId,
    receiver: Option<watch::Receiver<()>>,
}

impl Waiters {
    pub(super) fn watch(&self, id: RequestId) -> Changes<'_> {
        Changes {
            waiters: self,
            id,
            receiver: Some(self.senders().entry(id).or_default().subscribe()),
        }
    }

    pub(super) fn wake(&self, id: RequestId) {
        if let Some(sender) = self.senders().get(&id) {
            sender.send_replace(());
        }
    }

    pub(super) fn wake_all(&self) {
        self.senders().values().for_each(|sender| sender.send_replace(()));
    }

    /// Whether a waiter may go on waiting.
    pub(super) fn may_wait(&self) -> bool {
        self.has_had_one.send_if_modified(|had| !std::mem::replace(had, true));
        !self.are_dismissed.load(Ordering::SeqCst)
    }

    /// Returns once anyone has waited.
    pub(super) async fn are_wanted(&self) {
        _ = self.has_had_one.subscribe().wait_for(|&had| had).await;
    }

    pub(super) fn dismiss(&self) {
        self.are_dismissed.store(true, Ordering::SeqCst);
        self.wake_all();
    }

    fn senders(&self) -> MutexGuard<'_, HashMap<RequestId, watch::Sender<()>>> {
        self.senders.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Changes<'_> {
    pub(super) async fn next(&mut self) {
        if let Some(receiver) = &mut self.receiver {
            _ = receiver.changed().await;
        }
    }
}

/// Removes the request's entry when its last waiter goes.
impl Drop for Changes<'_> {
    fn drop(&mut self) {
        let mut senders = self.waiters.senders();
        self.receiver = None;
        if senders.get(&self.id).is_some_and(watch::Sender::is_closed) {
            senders.remove(&self.id);
        }
    }
}
