//! A clock that moves only when it is told to.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::{Span, SpanRelativeTo, Timestamp};

/// Stands still until it is advanced. Clones share its time. The default is the start of 2030.
#[derive(Clone, Debug)]
pub struct Clock(Arc<Mutex<Timestamp>>);

impl Default for Clock {
    fn default() -> Self {
        Self::at(Timestamp::constant(1_893_456_000, 0))
    }
}

impl Clock {
    /// A clock that stands at `start`.
    pub fn at(start: Timestamp) -> Self {
        Self(Arc::new(Mutex::new(start)))
    }

    /// Moves on by a duration such as `"90s"`, `"10m"` or `"2d"`.
    ///
    /// # Panics
    /// If `by` is not a duration.
    #[track_caller]
    pub fn advance(&self, by: &str) {
        let mut now = self.lock();
        let moved = (by.parse::<Span>())
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .and_then(|by| now.checked_add(by))
            .map(|later| *now = later);
        assert!(moved.is_ok(), "the clock cannot advance by {by:?}; write a duration like \"10m\"");
    }

    /// The time that it shows.
    pub fn now(&self) -> Timestamp {
        *self.lock()
    }

    /// For [`Builder::clock`](crate::Builder::clock).
    pub fn reader(&self) -> impl Fn() -> Timestamp + Send + Sync + use<> {
        let clock = self.clone();
        move || clock.now()
    }

    fn lock(&self) -> MutexGuard<'_, Timestamp> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
