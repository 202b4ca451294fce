//! Writes that need the same lock queue here, where waiting takes no connection from others.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

/// Each lock's queue, and how many are in it.
type Queues = HashMap<String, (Arc<Queue<()>>, usize)>;

#[derive(Default)]
pub(super) struct Turns(Mutex<Queues>);

pub(super) struct Turn<'a> {
    turns: &'a Turns,
    lock: &'a str,
    _at_the_front: Option<OwnedMutexGuard<()>>,
}

impl Turns {
    pub(super) async fn take<'a>(&'a self, lock: &'a str) -> Turn<'a> {
        let queue = {
            let mut queues = self.queues();
            let (queue, length) = queues.entry(lock.to_owned()).or_default();
            *length += 1;
            Arc::clone(queue)
        };
        // Made before the wait, so that a caller who gives up is counted out.
        let mut turn = Turn { turns: self, lock, _at_the_front: None };
        turn._at_the_front = Some(queue.lock_owned().await);
        turn
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queues = self.turns.queues();
        match queues.get_mut(self.lock) {
            Some((_, length @ 2..)) => *length -= 1,
            _ => _ = queues.remove(self.lock),
        }
    }
}
