//! Compile-time checks of approval terms. They run on values, so consts are checked like literals.
//!
//! A bad value enters the table as 0 and is reported by its own check; the others pass over it.

use super::approvers::can_be_met;
use crate::table::rule::Rule;
use crate::table::shape::has_row;
use crate::table::vocabulary::{Policy, Target};
use crate::util::const_fn::{each, require};

const MALFORMED: &str =
    "a duration is a whole number and one of `s`, `m`, `h` or `d`, as in \"30m\"";

const fn parse_duration(text: &str) -> Result<u32, &'static str> {
    let [digits @ .., unit] = text.as_bytes() else {
        return Err(MALFORMED);
    };
    let unit: u64 = match unit {
        _ if digits.is_empty() => return Err(MALFORMED),
        b's' => 1,
        b'm' => 60,
        b'h' => 60 * 60,
        b'd' => 24 * 60 * 60,
        _ => return Err(MALFORMED),
    };
    let mut count: u64 = 0;
    each!(digit in digits => {
        if !digit.is_ascii_digit() {
            return Err(MALFORMED);
        }
        count = count.saturating_mul(10).saturating_add((*digit - b'0') as u64);
    });
    match count.saturating_mul(unit) {
        0 => Err("a duration must be longer than zero"),
        seconds if seconds > u32::MAX as u64 => {
            Err("this duration overflows; the longest is \"49710d\"")
        }
        seconds => Ok(seconds as u32),
    }
}

pub const fn seconds(text: &str) -> u32 {
    match parse_duration(text) {
        Ok(seconds) => seconds,
        Err(_) => 0,
    }
}

#[track_caller]
pub const fn check_duration(text: &str) {
    if let Err(message) = parse_duration(text) {
        require(false, message);
    }
}

pub const fn quorum(count: i128) -> u16 {
    if count < 1 || count > u16::MAX as i128 { 0 } else { count as u16 }
}

#[track_caller]
pub const fn check_quorum(count: i128, rule: &Rule, stage: usize) {
    require(count >= 1, "a quorum must be at least 1; for no approval, remove `.approval(…)`");
    require(count <= u16::MAX as i128, "a quorum must be at most 65535");
    if let Some(approval) = rule.approval {
        require(
            can_be_met(approval.stages.split_at(stage + 1).0.split_at(stage).1),
            "this quorum is more than the named users can supply; lower it or name more approvers",
        );
    }
}

#[track_caller]
pub const fn check_ttl<T: Target>(text: &str) {
    check_duration(text);
    require(
        T::Policy::WINDOW == 0 || seconds(text) <= T::Policy::WINDOW,
        "this `ttl` is above the approval window (one hour by default); shorten it, or raise `approval_window` in `define_permissions!`",
    );
}

#[track_caller]
pub const fn check_escalation<T: Target>(after: &str, rule: &Rule) {
    check_duration(after);
    let Some(approval) = rule.approval else {
        return;
    };
    let lifetime = if let Some(ttl) = approval.ttl { ttl } else { T::Policy::WINDOW };
    require(
        lifetime == 0 || seconds(after) < lifetime,
        "this escalation could never open: it must come before the request expires (its `ttl`, else the approval window)",
    );
}

#[track_caller]
pub const fn check_stale_on<T: Target>() {
    require(
        has_row::<T>(),
        "`stale_on` needs a row, and a collection action has none; its input is always bound, so remove `stale_on`",
    );
    require(
        T::VERSIONED,
        "`stale_on` needs the row's version; add `version: <field>` to the resource in `define_permissions!`",
    );
}
