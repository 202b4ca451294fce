//! The allows of the looser side that no allow of the stricter side covers.

use permdock_core::catalog::model::{Effect, Quota, Rule};

use super::pair::Pair;
use super::table::Line;
use crate::review::words::{self, after_verb};

pub(super) fn gained<'a>(pair: &'a Pair<'a>) -> impl Iterator<Item = String> {
    let is_covered = |line: Line<'a>| {
        pair.strict.has(line)
            || pair.strict.near(line, Effect::Allow).any(|other| {
                grants_within(line.rule, other.rule) && pair.applies_within(line, other)
            })
    };
    pair.loose.with_effect(Effect::Allow).filter(move |&line| !is_covered(line)).map(|line| {
        let who = words::who(line.who);
        let terms = |line: Line<'_>, otherwise| after_verb(words::terms(line.rule), otherwise);
        match pair.strict.counterpart(line, pair.loose) {
            Some(other) => {
                let (old, new) = pair.looser.order(other, line);
                let [old, new] = [old, new].map(|line| terms(line, " without conditions"));
                format!("{who} now has access{new}; before,{old}")
            }
            None => {
                format!("{who} {} access{}", pair.looser.pick("gains", "loses"), terms(line, ""))
            }
        }
    })
}

/// Whether a call that matches `narrow` gets nothing that `wide` would not give it.
fn grants_within(narrow: &Rule, wide: &Rule) -> bool {
    let Rule {
        waives,
        fields,
        quota,
        break_glass,
        // These say which calls the rule matches, which is compared separately.
        effect: _,
        to: _,
        when: _,
        constants: _,
        valid_from_utc: _,
        valid_until_utc: _,
        // These say what the rule imposes, which `restrictions` compares.
        name: _,
        approval: _,
        obligations: _,
    } = narrow;
    let mut lifts = break_glass.iter().flat_map(|glass| &glass.lifts);
    waives.is_subset(&wide.waives)
        && lifts
            .all(|name| wide.break_glass.as_ref().is_some_and(|glass| glass.lifts.contains(name)))
        && wide
            .fields
            .as_ref()
            .is_none_or(|most| fields.as_ref().is_some_and(|own| own.is_subset(most)))
        && wide
            .quota
            .as_ref()
            .is_none_or(|most| quota.as_ref().is_some_and(|own| quota_within(own, most)))
}

/// Whether `own` permits no more than `most`. Comparing rates would not do, since a longer window
/// allows a larger burst.
fn quota_within(own: &Quota, most: &Quota) -> bool {
    let Quota { count, window_seconds, soft, alert_at, per_tenant } = *own;
    count <= most.count
        && window_seconds.is_multiple_of(most.window_seconds)
        && (most.soft || !soft)
        && (per_tenant || !most.per_tenant)
        && most.alert_at.is_none_or(|latest| alert_at.is_some_and(|own| own <= latest))
}
