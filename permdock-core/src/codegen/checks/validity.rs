//! Reads the instants of a validity window at compile time, so that consts work like literals.

use crate::table::rule::{Rule, Validity};
use crate::util::const_fn::{each, require};

const fn number(digits: &[u8], least: i64, most: i64) -> Option<i64> {
    let mut number = 0;
    each!(digit in digits => {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number * 10 + (*digit - b'0') as i64;
    });
    if least <= number && number <= most { Some(number) } else { None }
}

/// RFC 3339 in whole seconds, as Unix seconds.
pub const fn instant(text: &str) -> Option<i64> {
    let &[
        y1,
        y2,
        y3,
        y4,
        b'-',
        m1,
        m2,
        b'-',
        d1,
        d2,
        b'T',
        h1,
        h2,
        b':',
        n1,
        n2,
        b':',
        s1,
        s2,
        ref zone @ ..,
    ] = text.as_bytes()
    else {
        return None;
    };
    let (sign, zone_hours, zone_minutes) = match *zone {
        [b'Z'] => (0, Some(0), Some(0)),
        [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => {
            (if sign == b'+' { 1 } else { -1 }, number(&[h1, h2], 0, 23), number(&[m1, m2], 0, 59))
        }
        _ => return None,
    };
    let date =
        (number(&[y1, y2, y3, y4], 1970, 9999), number(&[m1, m2], 1, 12), number(&[d1, d2], 1, 31));
    let time = (number(&[h1, h2], 0, 23), number(&[n1, n2], 0, 59), number(&[s1, s2], 0, 59));
    let (
        (Some(year), Some(month), Some(day)),
        (Some(hour), Some(minute), Some(second)),
        Some(zone_hours),
        Some(zone_minutes),
    ) = (date, time, zone_hours, zone_minutes)
    else {
        return None;
    };
    if day > first_day(year, month + 1) - first_day(year, month) {
        return None;
    }
    let hours = (first_day(year, month) + day - 1) * 24 + hour - sign * zone_hours;
    Some((hours * 60 + minute - sign * zone_minutes) * 60 + second)
}

/// Days from 1970 to the start of a month, where month 13 is the end of the year.
const fn first_day(year: i64, month: i64) -> i64 {
    const BEFORE: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    const fn leap_days_through(year: i64) -> i64 {
        year / 4 - year / 100 + year / 400
    }
    let leap_days =
        leap_days_through(if month > 2 { year } else { year - 1 }) - leap_days_through(1969);
    (year - 1970) * 365 + leap_days + BEFORE[month as usize - 1]
}

#[track_caller]
pub const fn check_instant(text: &str) {
    require(
        instant(text).is_some(),
        "an instant is a real date and time with its offset, as in \"2027-03-01T00:00:00Z\" or \"2027-03-01T09:00:00+01:00\"",
    );
}

#[track_caller]
pub const fn check_valid_until(text: &str, rule: &Rule) {
    check_instant(text);
    if let Some(Validity { from: Some(from), until: Some(until) }) = rule.validity {
        require(
            from < until,
            "this rule would never be in force: `valid_until` must come after `valid_from`",
        );
    }
}
