//! A bounded queue to a thread, so that a slow or failing receiver cannot hold up a call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};

use tracing::{Dispatch, Span};

use crate::error::{BoxError, ConfigError};

const CAPACITY: usize = 4_096;

/// The thread ends when this is dropped, once it has caught up.
pub(crate) struct Queue<Event> {
    sender: SyncSender<(Arc<Event>, Dispatch, Span)>,
    dropped: AtomicU64,
}

impl<Event: Send + Sync + 'static> Queue<Event> {
    pub(crate) fn start(
        mut receive: impl FnMut(&Event) -> Result<(), BoxError> + Send + 'static,
    ) -> Result<Self, ConfigError> {
        let (sender, events) = sync_channel::<(Arc<Event>, Dispatch, Span)>(CAPACITY);
        let deliver = move || {
            for (event, subscriber, span) in events {
                let _subscriber = tracing::dispatcher::set_default(&subscriber);
                match span.in_scope(|| catch_unwind(AssertUnwindSafe(|| receive(&event)))) {
                    Ok(Ok(())) => {}
                    Ok(Err(error)) => {
                        tracing::error!(cause = ?error.to_string(), "a PermDock event was not delivered")
                    }
                    Err(_) => tracing::error!("a PermDock event's receiver panicked"),
                }
            }
        };
        match std::thread::Builder::new().name("permdock-events".to_owned()).spawn(deliver) {
            Ok(_) => Ok(Self { sender, dropped: AtomicU64::new(0) }),
            Err(error) => {
                Err(ConfigError::Wiring(format!("cannot start a thread for events: {error}")))
            }
        }
    }

    pub(crate) fn send(&self, event: &Arc<Event>) {
        let subscriber = tracing::dispatcher::get_default(Dispatch::clone);
        if self.sender.try_send((Arc::clone(event), subscriber, Span::current())).is_err() {
            let dropped = self.dropped.fetch_add(1, Ordering::Relaxed) + 1;
            // Ever more rarely, since the log may be the very thing that is slow.
            if dropped.is_power_of_two() {
                tracing::warn!(dropped, "a receiver of PermDock events is too slow");
            }
        }
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}
