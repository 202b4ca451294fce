//! The terms on which the matching allows grant a call: fields, quota and obligations.

use std::cmp::Ordering;

use serde_json::json;

use super::activation::{asked, is_too_long};
use super::call::Call;
use super::facts::Counter;
use super::matcher::{Finding, Matcher};
use super::walk::{Findings, sets_aside};
use crate::outcome::denial::{Denial, Detail, Reason};
use crate::outcome::fields::Fields;
use crate::outcome::obligation::{Obligation, Quota};
use crate::serde_internals::Layout;
use crate::table::features::features;
use crate::table::rule::{Duty, Effect, Limit, Rule, Values};
use crate::table::shape::has_input;
use crate::table::vocabulary::{Permission, Policy};

/// The terms on which a call is granted. The default has none: every field, no quota and no
/// obligation.
#[derive(Clone, Debug, Default)]
pub struct Grant {
    /// The fields that the call may read or set.
    pub fields: Fields,
    /// The quota that the call counts against.
    pub metered: Option<Metered>,
    /// What the matching allows oblige the caller to do.
    duties: Vec<Obligation>,
    /// Whether one of them is a `break_glass` rule.
    pub breaks_glass: bool,
}

/// A quota, with this caller's count in it.
#[derive(Clone, Debug)]
pub struct Metered {
    /// The quota as its rule declares it.
    pub limit: &'static Limit,
    /// Where this call is counted.
    pub counter: Counter,
    /// The count before this call, if it was loaded.
    pub used: Option<u64>,
}

type Allows = Vec<&'static Rule>;

impl Grant {
    pub(crate) fn of<P: Permission>(call: Call<'_, P>, findings: &Findings) -> Self {
        let matching = findings.iter().filter(|(rule, finding)| {
            rule.effect == Effect::Allow && finding.applies(Effect::Allow)
        });
        let allows: Allows = matching.map(|&(rule, _)| rule).collect();
        // A call that needs a deny lifted or an approval waived is held to the fields and quota of
        // the allows that do that, even if a plain allow is more generous.
        let set_aside = findings
            .iter()
            .filter(|(_, finding)| matches!(finding, Finding::Lifted | Finding::Waived));
        let lifters = set_aside.map(|(rule, _)| {
            let lifts =
                |allow: &&Rule| rule.name.is_some_and(|name| sets_aside(allow, rule.effect, name));
            allows.iter().copied().filter(lifts).collect()
        });
        // The call needs one allow of each of these groups.
        let needed: Vec<Allows> = std::iter::once(allows.clone()).chain(lifters).collect();
        let covered = needed.iter().filter_map(|group| covered_by(group));
        let fields = covered_fields(
            call,
            covered.reduce(|mut common, other| {
                common.retain(|field| other.contains(field));
                common
            }),
        );
        Self {
            metered: governing(&needed, &fields).map(|limit| Metered::of(call, limit)),
            fields,
            duties: duties(call, &allows),
            breaks_glass: allows.iter().any(|allow| allow.glass.is_some()),
        }
    }

    /// Why the call is denied although the rules allow it, if it is.
    pub(crate) fn objection<P: Permission>(&self, call: Call<'_, P>) -> Option<Denial> {
        if let Some(objection) = asked(call).and_then(|asked| asked.objection()) {
            return Some(objection);
        }
        // The reason is stored uncut in the evidence, which is never deleted, so its length is
        // limited here.
        let is_long = |owed: &Obligation| matches!(owed, Obligation::Justify { reason } if is_too_long(reason));
        if self.duties.iter().any(is_long) {
            return Some(Denial::new(
                Reason::Validation,
                Some(Detail::Field { field: "reason".to_owned() }),
            ));
        }
        let sent = call.facts.and_then(|facts| facts.sent.as_ref());
        if const { has_input::<P>() && features::<P>().fields }
            && let Some(input) = call.input
            && let Some(field) = self.fields.uncovered(input, P::INPUT_READER, sent)
        {
            return Some(Denial::new(Reason::NoGrant, Some(Detail::Field { field })));
        }
        let metered @ Metered { limit, used, .. } = self.metered.as_ref()?;
        match *used {
            None => Some(Denial::new(Reason::LimitUnavailable, None)),
            Some(used) => (!limit.soft && used >= limit.count.into()).then(|| metered.exhausted()),
        }
    }

    /// What is left of the quota, and the caller's obligations. `spent` is the count including this
    /// call, if the store has reported it.
    pub fn terms(&self, spent: Option<u64>) -> (Option<Quota>, Vec<Obligation>) {
        let mut owed = Vec::new();
        let quota = self.metered.as_ref().and_then(|Metered { limit, counter, used }| {
            let count = spent.or(used.map(|used| used.saturating_add(1)))?;
            if count > limit.count.into() {
                owed.push(Obligation::OverLimit);
            } else if limit.alert_at.is_some_and(|alert| count >= alert.into()) {
                owed.push(Obligation::NearLimit);
            }
            Some(Quota {
                remaining: u64::from(limit.count).saturating_sub(count),
                resets_at: counter.resets_at,
            })
        });
        owed.extend_from_slice(&self.duties);
        (quota, owed)
    }
}

impl Metered {
    fn of<P: Permission>(call: Call<'_, P>, limit: &'static Limit) -> Self {
        let names = call.subject.principal().map(P::Policy::names);
        // Only a member is counted under the tenant. Otherwise a caller could use up another
        // tenant's quota, or get a fresh count by naming a new tenant.
        let tenant = names.as_ref().and_then(|names| names.tenant);
        let tenant = tenant.filter(|_| Matcher::of(call).member).map(ToString::to_string);
        // In an app with tenants, principals who have none must not share one counter.
        let shared = limit.per_tenant && (tenant.is_some() || !P::Policy::MULTI_TENANT);
        let owner = names
            .filter(|_| !shared)
            .map(|names| (names.issuer.map(ToString::to_string), names.id.to_string()));
        let window = i64::from(limit.window.max(1));
        let resets_at = (call.now() / window).saturating_add(1).saturating_mul(window);
        let counter =
            Counter { key: json!([P::KEY, window, tenant, owner]).to_string(), resets_at };
        let used = call
            .facts
            .and_then(|facts| facts.is_counted.then_some(0).or(facts.usage.get(&counter).copied()));
        Self { limit, counter, used }
    }

    /// The denial of a call that found this quota used up.
    pub fn exhausted(&self) -> Denial {
        let (&Limit { count, window, .. }, resets_at) = (self.limit, self.counter.resets_at);
        Denial::new(Reason::Limit, Some(Detail::Limit { count, window, resets_at }))
    }
}

/// The quota that a call counts against. For each field, the most generous allow decides, and an
/// allow without a quota makes it unlimited. The call gets the strictest of those results. One
/// counter is enough, because a policy in which a call could need two does not compile.
fn governing(needed: &[Allows], fields: &Fields) -> Option<&'static Limit> {
    // `None` stands for the fields that no allow lists.
    let fields: Vec<Option<&str>> =
        fields.listed().map_or(vec![None], |fields| fields.iter().copied().map(Some).collect());
    let most_generous = |group: &[&'static Rule], field: Option<&str>| {
        let covering = group.iter().filter(|rule| {
            rule.fields.is_none_or(|own| field.is_some_and(|field| own.contains(&field)))
        });
        let limits: Vec<_> = covering.map(|rule| rule.limit).collect::<Option<_>>()?;
        limits.into_iter().max_by(|a, b| generosity(a, b))
    };
    (needed.iter())
        .flat_map(|group| fields.iter().filter_map(|&field| most_generous(group, field)))
        .min_by(|a, b| generosity(a, b))
}

/// The obligations of these allows, each once.
fn duties<P: Permission>(call: Call<'_, P>, allows: &[&'static Rule]) -> Vec<Obligation> {
    let emergency = call.subject.circumstances.as_ref().and_then(|known| known.emergency.as_ref());
    let mut owed = Vec::new();
    for rule in allows {
        let justify = rule
            .glass
            .and(emergency)
            .map(|emergency| Obligation::Justify { reason: emergency.reason.clone() });
        for obligation in rule.obligations.iter().map(obligation).chain(justify) {
            if !owed.contains(&obligation) {
                owed.push(obligation);
            }
        }
    }
    owed
}

/// The fields with these Rust names, or all.
fn covered_fields<P: Permission>(call: Call<'_, P>, listed: Option<Vec<&'static str>>) -> Fields {
    let Some(listed) = listed else { return Fields::default() };
    let mut layout = Layout::default();
    for describe in P::CODE.iter().filter_map(|code| code.fields) {
        // This fails without the row or the input. The fields are then matched by name alone.
        _ = describe(&call.given(), &mut layout);
    }
    Fields::only(listed, layout)
}

/// `None` if some allow covers every field.
fn covered_by(allows: &[&'static Rule]) -> Option<Vec<&'static str>> {
    let mut fields = allows.iter().map(|rule| rule.fields).collect::<Option<Vec<_>>>()?.concat();
    fields.sort_unstable();
    fields.dedup();
    Some(fields)
}

/// Orders quotas from strict to generous: a soft one beats a hard one, then the higher rate wins.
/// The other keys break ties, so that the order of rules never matters.
fn generosity(a: &Limit, b: &Limit) -> Ordering {
    let rank = |own: &Limit, other: &Limit| {
        (
            own.soft,
            u64::from(own.count) * u64::from(other.window),
            own.window,
            !own.per_tenant,
            own.alert_at.map(std::cmp::Reverse),
        )
    };
    rank(a, b).cmp(&rank(b, a))
}

fn obligation(duty: &Duty) -> Obligation {
    let value = |yield_detail: fn(Values<'_>)| {
        let mut json = Vec::new();
        yield_detail(&mut |detail| _ = detail.write_canonical(&mut json));
        serde_json::from_slice(&json).ok()
    };
    match *duty {
        Duty::Notify => Obligation::Notify,
        Duty::Review => Obligation::Review,
        Duty::App(name, detail) => Obligation::App { name, detail: detail.and_then(value) },
    }
}
