//! Checks that no call could need two quotas with different counters, since it is counted only
//! once.

use crate::table::rule::Rule;
use crate::table::vocabulary::Target;
use crate::util::const_fn::{each, require, same_text};

#[track_caller]
pub const fn check_one_counter<T: Target>(allow: &Rule) {
    let mut clashes = false;
    // Both rules of a pair in one table are checked, and only one of them is to report it.
    each!(other in T::RULES => {
        clashes |= counter(allow) > counter(other) && clash(allow, other);
    });
    each!(rules in &T::WIDER => {
        each!(other in rules => {
            clashes |= counter(allow) != counter(other) && clash(allow, other);
        });
    });
    require(
        !clashes,
        "one call could need both this quota and another of this permission, since their allows waive, lift or cover different things, but a call is counted only once; give both the same window, and `.per_tenant()` to both or neither",
    );
}

/// Equal for quotas that share a counter, and 0 without a valid one.
const fn counter(rule: &Rule) -> u64 {
    match rule.limit {
        Some(limit) if limit.window > 0 => limit.window as u64 * 2 + limit.per_tenant as u64,
        _ => 0,
    }
}

const fn clash(a: &Rule, b: &Rule) -> bool {
    if counter(a) == 0 || counter(b) == 0 {
        return false;
    }
    // A call that needs a waiver or a lift is confined to the fields of the allows that give it,
    // so it never needs a plain allow as well.
    let fields_only = is_plain(a) || is_plain(b);
    !stands_in_for(a, b, fields_only) && !stands_in_for(b, a, fields_only)
}

const fn is_plain(allow: &Rule) -> bool {
    allow.waives.is_empty() && lifts(allow).is_empty()
}

const fn lifts(allow: &Rule) -> &[&str] {
    if let Some(glass) = allow.glass { glass.lifts } else { &[] }
}

/// Whether `wide` gives a call everything that `narrow` does.
const fn stands_in_for(wide: &Rule, narrow: &Rule, fields_only: bool) -> bool {
    let covers = match (wide.fields, narrow.fields) {
        (Some(wide), Some(narrow)) => includes(wide, narrow),
        (wide, _) => wide.is_none(),
    };
    let sets_aside = includes(wide.waives, narrow.waives) && includes(lifts(wide), lifts(narrow));
    covers && (fields_only || sets_aside)
}

const fn includes(all: &[&str], some: &[&str]) -> bool {
    each!(name in some => {
        let mut found = false;
        each!(other in all => {
            found |= same_text(name, other);
        });
        if !found {
            return false;
        }
    });
    true
}
