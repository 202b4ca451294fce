//! The timestamps and dates of the standard library, jiff, chrono and time, on one scale.

use std::time::{SystemTime, UNIX_EPOCH};

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

use super::scalar::{Civil, Class, Day, Instant, Kind, Moment, Scalar, Standard};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

impl Moment {
    fn after_epoch(kind: Kind, nanoseconds: Option<i128>) -> Self {
        let since = nanoseconds.and_then(SignedDuration::try_from_nanos_i128);
        let at = since.and_then(|since| EPOCH.checked_add(since).ok());
        Self { kind, at: at.filter(|at| at.year() >= 1) }
    }

    pub(crate) fn is_whole_microsecond(self) -> bool {
        self.at.is_none_or(|at| at.nanosecond() == 0)
    }
}

macro_rules! moments {
    ($($(#[$cfg:meta])? $class:ident: [$($generics:tt)*] $ty:ty, |$value:ident| $nanoseconds:expr;)*) => {$(
        $(#[$cfg])?
        impl<$($generics)*> Standard for $ty {
            type Class = $class;

            fn scalar(&self) -> Scalar {
                let $value = self;
                Scalar::Time(Moment::after_epoch($class::KIND, $nanoseconds))
            }
        }
    )*};
}

moments! {
    Instant: [] SystemTime, |at| of_system(*at);
    Instant: [] jiff::Timestamp, |at| Some(at.as_nanosecond());
    Instant: [] jiff::ZonedDateTime, |at| Some(at.timestamp().as_nanosecond());
    Civil: [] DateTime, |at| Some(at.duration_since(EPOCH).as_nanos());
    Day: [] Date, |day| Some(day.duration_since(EPOCH.date()).as_nanos());

    #[cfg(feature = "chrono")]
    Instant: [Zone: chrono::TimeZone] chrono::DateTime<Zone>, |at| of_chrono(at.naive_utc());
    #[cfg(feature = "chrono")]
    Civil: [] chrono::NaiveDateTime, |at| of_chrono(*at);
    #[cfg(feature = "chrono")]
    Day: [] chrono::NaiveDate, |day| of_chrono(day.and_time(chrono::NaiveTime::MIN));

    #[cfg(feature = "time")]
    Instant: [] time::OffsetDateTime, |at| Some(at.unix_timestamp_nanos());
    #[cfg(feature = "time")]
    Instant: [] time::UtcDateTime, |at| Some(at.unix_timestamp_nanos());
    #[cfg(feature = "time")]
    Civil: [] time::PrimitiveDateTime, |at| Some(at.assume_utc().unix_timestamp_nanos());
    #[cfg(feature = "time")]
    Day: [] time::Date, |day| Some(day.midnight().assume_utc().unix_timestamp_nanos());
}

fn of_system(at: SystemTime) -> Option<i128> {
    match at.duration_since(UNIX_EPOCH) {
        Ok(after) => i128::try_from(after.as_nanos()).ok(),
        Err(before) => i128::try_from(before.duration().as_nanos()).ok().map(|before| -before),
    }
}

/// Nanoseconds since 1970, or `None` in a leap second, which that count cannot express.
#[cfg(feature = "chrono")]
fn of_chrono(at: chrono::NaiveDateTime) -> Option<i128> {
    const SECOND: i128 = 1_000_000_000;
    let at = at.and_utc();
    let fraction = i128::from(at.timestamp_subsec_nanos());
    (fraction < SECOND).then(|| i128::from(at.timestamp()) * SECOND + fraction)
}
