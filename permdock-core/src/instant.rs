//! Time as rules count it.

use std::time::{SystemTime, UNIX_EPOCH};

/// Whole seconds, rounded down, and 0 for any time before 1970.
pub fn unix_seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| i64::try_from(since.as_secs()).unwrap_or(i64::MAX))
}
