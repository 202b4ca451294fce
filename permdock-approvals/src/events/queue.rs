//! A bounded queue to a thread, so that a slow or failing receiver cannot hold up a call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};

use tracing::{Dispatch, Span};

use crate::error::{BoxError, ConfigError};

const CAPACITY: usize = 4_096;

/// The sending end. Once it is dropped, the thread delivers what is queued and then ends.
pub(crate) struct Queue<Event> {
    sender: SyncSender<(Arc<Event>, Dispatch, Span)>,
    dropped: Arc<AtomicU64>,
}

impl<Event: Send + Sync + 'static> Queue<Event> {
    pub(crate) fn start(
        mut receive: impl FnMut(&Event) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<Self, ConfigError> {
        let (sender, events) = sync_channel::<(Arc<Event>, Dispatch, Span)>(CAPACITY);
        let queue = Self { sender, dropped: Arc::default() };
        let dropped = Arc::clone(&queue.dropped);
        let deliver = move || {
            let mut next_warning = 1;
            for (event, subscriber, span) in events {
                let _subscriber = tracing::dispatcher::set_default(&subscriber);
                // Declared after `_subscriber` and so dropped before it: a span must close under
                // the subscriber that made it.
                let _span = span.entered();
                let attempt = || receive(&event).map_err(|error| error.to_string());
                match catch_unwind(AssertUnwindSafe(attempt)) {
                    Ok(Ok(())) => {}
                    Ok(Err(cause)) => tracing::error!(?cause, "a PermDock event was not delivered"),
                    Err(_) => tracing::error!("a PermDock event's receiver panicked"),
                }
                let dropped = dropped.load(Ordering::Relaxed);
                if dropped >= next_warning {
                    tracing::warn!(dropped, "a receiver of PermDock events is too slow");
                    next_warning = dropped.saturating_mul(2);
                }
            }
        };
        match std::thread::Builder::new().name("permdock-events".to_owned()).spawn(deliver) {
            Ok(_) => Ok(queue),
            Err(error) => {
                Err(ConfigError::Wiring(format!("cannot start a thread for events: {error}")))
            }
        }
    }

    /// Queues an event, or counts it as dropped if the queue is full. It does not log that, since a
    /// stuck log may be why the queue is full.
    pub(crate) fn send(&self, event: &Arc<Event>) {
        let subscriber = tracing::dispatcher::get_default(Dispatch::clone);
        if self.sender.try_send((Arc::clone(event), subscriber, Span::current())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}
