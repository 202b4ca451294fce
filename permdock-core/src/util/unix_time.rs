//! Time as rules count it.

use std::time::{SystemTime, UNIX_EPOCH};

/// Whole seconds, rounded down, and 0 for any time before 1970 or beyond the system's range.
///
/// The conversion is fallible because that of jiff's `Timestamp` is.
pub fn unix_seconds(time: impl TryInto<SystemTime>) -> i64 {
    let since = time.try_into().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| i64::try_from(since.as_secs()).unwrap_or(i64::MAX))
}
