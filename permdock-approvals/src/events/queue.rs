//! A bounded queue to a thread, so that a slow or failing sink cannot hold up a call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::time::Duration;

use tokio::sync::oneshot;
use tracing::{Dispatch, Span};

use super::decision::{DecisionEvent, DecisionSink};
use crate::error::ConfigError;

const CAPACITY: usize = 4_096;

enum Message {
    Event(Arc<DecisionEvent>, Dispatch, Span),
    /// It is dropped once all that came before it are delivered.
    Mark(#[expect(dead_code, reason = "its receiver waits for the drop")] oneshot::Sender<()>),
}

/// The sending end. Once it is dropped, the thread delivers what is queued and then ends.
pub(crate) struct Queue {
    sender: SyncSender<Message>,
    dropped: Arc<AtomicU64>,
}

impl Queue {
    pub(crate) fn start(mut sink: Box<dyn DecisionSink>) -> Result<Self, ConfigError> {
        let (sender, messages) = sync_channel(CAPACITY);
        let queue = Self { sender, dropped: Arc::default() };
        let dropped = Arc::clone(&queue.dropped);
        let deliver = move || {
            let mut next_warning = 1;
            for message in messages {
                let Message::Event(event, subscriber, span) = message else { continue };
                let _subscriber = tracing::dispatcher::set_default(&subscriber);
                // Declared after `_subscriber` and so dropped before it: a span must close under
                // the subscriber that made it.
                let _span = span.entered();
                let attempt = || sink.record(&event).map_err(|error| error.to_string());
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
    pub(crate) fn send(&self, event: &Arc<DecisionEvent>) {
        let subscriber = tracing::dispatcher::get_default(Dispatch::clone);
        if self
            .sender
            .try_send(Message::Event(Arc::clone(event), subscriber, Span::current()))
            .is_err()
        {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Waits until all that is queued now has been delivered.
    pub(crate) async fn flush(&self) {
        let (mark, passed) = oneshot::channel();
        let mut mark = Message::Mark(mark);
        while let Err(TrySendError::Full(refused)) = self.sender.try_send(mark) {
            mark = refused;
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        _ = passed.await;
    }

    pub(crate) fn dropped(&self) -> u64 {
        self.dropped.load(Ordering::Relaxed)
    }
}
