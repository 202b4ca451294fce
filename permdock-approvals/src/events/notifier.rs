//! Whatever tells people about requests, and when it is tried again.

use std::time::Duration;

use async_trait::async_trait;

use super::approval::ApprovalEvent;
use crate::error::BoxError;

/// Together, a little over a day.
pub(super) const BACKOFF: [Duration; 10] = [
    Duration::from_secs(1),
    Duration::from_secs(5),
    Duration::from_secs(30),
    Duration::from_mins(2),
    Duration::from_mins(10),
    Duration::from_mins(30),
    Duration::from_hours(2),
    Duration::from_hours(5),
    Duration::from_hours(8),
    Duration::from_hours(10),
];
const LONGEST_ASKED_FOR: Duration = Duration::from_hours(24);

/// Tells people about requests, by chat or mail for instance.
///
/// It gets each committed change at least once, whichever instance made it, and those of one
/// request in order. Up to 16 events of different requests are handled at a time, each on a thread
/// of its own, so it never delays or fails a call. It may use the app's pools and clients.
#[async_trait]
pub trait Notifier: Send + Sync + 'static {
    /// Handles one event. After an error or a panic it is offered again, as
    /// [`pauses`](Self::pauses) says. Return a [`Retry`] as the error to change that.
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError>;

    /// Notifiers of one name share their events, across instances and restarts. The default is the
    /// type's path, so give your own to move or rename the type while events are waiting.
    fn name(&self) -> String {
        std::any::type_name::<Self>().to_owned()
    }

    /// The pause before each retry, and so their number. By default there are 10, over 26 hours.
    fn pauses(&self) -> &[Duration] {
        &BACKOFF
    }
}

/// A [`Notifier`]'s error that says when to try again.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Retry {
    /// Not before this long has passed, up to a day.
    #[error("{1}")]
    After(Duration, BoxError),
    /// Never, so the event is given up now.
    #[error("{0}")]
    Never(BoxError),
}

/// How long to wait after this error, if the event has a retry left after its earlier `failures`.
pub(crate) fn pause_after(
    notifier: &dyn Notifier,
    failures: u32,
    error: &BoxError,
) -> Option<Duration> {
    let pause = *notifier.pauses().get(failures as usize)?;
    match error.downcast_ref() {
        Some(Retry::After(asked, _)) => Some(pause.max(LONGEST_ASKED_FOR.min(*asked))),
        Some(Retry::Never(_)) => None,
        None => Some(pause),
    }
}
