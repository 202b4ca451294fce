//! The terms on which the matching allows grant a call: fields, quota and obligations.

use std::cmp::Ordering;

use serde_json::json;

use crate::call::Call;
use crate::denial::{Denial, Detail, Reason};
use crate::elevation::asked;
use crate::facts::Counter;
use crate::features::features;
use crate::fields::Fields;
use crate::obligation::{Obligation, Quota};
use crate::rule::{Duty, Effect, Limit, Rule, Values};
use crate::shape::has_input;
use crate::standing::{Finding, Standing};
use crate::vocabulary::{Permission, Policy};
use crate::walk::{findings, sets_aside};

pub struct Grant<'a, P: Permission> {
    call: Call<'a, P>,
    allows: Vec<&'static Rule>,
    /// Groups of allows, of each of which the call needs one.
    needed: Vec<Vec<&'static Rule>>,
}

impl<'a, P: Permission> Grant<'a, P> {
    pub fn of(call: Call<'a, P>) -> Self {
        let findings = findings(call);
        let matching = findings.iter().filter(|(rule, finding)| {
            rule.effect == Effect::Allow && finding.applies(Effect::Allow)
        });
        let allows: Vec<_> = matching.map(|&(rule, _)| rule).collect();
        // An unrestricted allow must not stretch one that lifts a deny or waives an approval.
        let set_aside = findings
            .iter()
            .filter(|(_, finding)| matches!(finding, Finding::Lifted | Finding::Waived));
        let lifters = set_aside.map(|(rule, _)| {
            let lifts =
                |allow: &&Rule| rule.name.is_some_and(|name| sets_aside(allow, rule.effect, name));
            allows.iter().copied().filter(lifts).collect()
        });
        let needed = std::iter::once(allows.clone()).chain(lifters).collect();
        Self { call, allows, needed }
    }

    /// Why the call is denied although the rules allow it, if it is.
    pub(crate) fn objection(&self) -> Option<Denial> {
        if let Some(objection) = asked(self.call).and_then(|asked| asked.objection()) {
            return Some(objection);
        }
        let sent = self.call.facts.and_then(|facts| facts.sent.as_ref());
        if const { has_input::<P>() && features::<P>().fields }
            && let Some(input) = self.call.input
            && let Some(field) = self.fields().uncovered(input, P::INPUT_READER, sent)
        {
            return Some(Denial::new(Reason::NoGrant, Some(Detail::Field { field })));
        }
        let (limit, counter) = self.counter()?;
        match self.usage(&counter) {
            None => Some(Denial::new(Reason::LimitUnavailable, None)),
            Some(used) => {
                (!limit.soft && used >= limit.count.into()).then(|| exhausted(limit, &counter))
            }
        }
    }

    pub fn fields(&self) -> Fields {
        let covered = self.needed.iter().filter_map(|group| covered_by(group));
        Fields(covered.reduce(|mut common, other| {
            common.retain(|field| other.contains(field));
            common
        }))
    }

    /// The quota that the call counts against. Allows add up, so for each field the most generous
    /// one governs, and one without a quota frees it. The call is held to the strictest of those.
    /// One counter is enough: quotas that a call could need together must share it to compile.
    pub fn counter(&self) -> Option<(&'static Limit, Counter)> {
        // `None` stands for the fields that no allow lists.
        let fields: Vec<Option<&str>> =
            self.fields().0.map_or(vec![None], |fields| fields.into_iter().map(Some).collect());
        let governing = |group: &[&'static Rule], field: Option<&str>| {
            let covering = group.iter().filter(|rule| {
                rule.fields.is_none_or(|own| field.is_some_and(|field| own.contains(&field)))
            });
            let limits: Vec<_> = covering.map(|rule| rule.limit).collect::<Option<_>>()?;
            limits.into_iter().max_by(|a, b| generosity(a, b))
        };
        let limit = (self.needed.iter())
            .flat_map(|group| fields.iter().filter_map(|&field| governing(group, field)))
            .min_by(|a, b| generosity(a, b))?;

        let names = self.call.subject.principal().map(P::Policy::names);
        // Naming someone else's tenant must neither drain its count nor open a fresh one.
        let tenant = names.as_ref().and_then(|names| names.tenant);
        let tenant = tenant.filter(|_| Standing::of(self.call).member).map(ToString::to_string);
        // Principals without a tenant are strangers to each other, so each has its own count.
        let shared = limit.per_tenant && (tenant.is_some() || !P::Policy::MULTI_TENANT);
        let owner = names
            .filter(|_| !shared)
            .map(|names| (names.issuer.map(ToString::to_string), names.id.to_string()));
        let window = i64::from(limit.window.max(1));
        let resets_at = (self.call.now() / window).saturating_add(1).saturating_mul(window);
        Some((
            limit,
            Counter { key: json!([P::KEY, window, tenant, owner]).to_string(), resets_at },
        ))
    }

    fn usage(&self, counter: &Counter) -> Option<u64> {
        self.call.facts?.usage.get(counter).copied()
    }

    /// The denial of a call that found its quota used up.
    pub fn exhausted(&self) -> Option<Denial> {
        self.counter().map(|(limit, counter)| exhausted(limit, &counter))
    }

    /// What is left, and what is owed. `spent` is the count with this call, once that is known.
    pub fn terms(&self, spent: Option<u64>) -> (Option<Quota>, Vec<Obligation>) {
        let mut owed = Vec::new();
        let quota = self.counter().and_then(|(limit, counter)| {
            let count = spent.or(self.usage(&counter).map(|used| used.saturating_add(1)))?;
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
        let emergency =
            self.call.subject.circumstances.as_ref().and_then(|known| known.emergency.as_ref());
        for rule in &self.allows {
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
        (quota, owed)
    }
}

/// `None` if some allow covers every field.
fn covered_by(allows: &[&'static Rule]) -> Option<Vec<&'static str>> {
    let mut fields = allows.iter().map(|rule| rule.fields).collect::<Option<Vec<_>>>()?.concat();
    fields.sort_unstable();
    fields.dedup();
    Some(fields)
}

/// Soft before hard, then by rate. The rest only breaks ties, so that order never matters.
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

fn exhausted(limit: &Limit, counter: &Counter) -> Denial {
    let detail =
        Detail::Limit { count: limit.count, window: limit.window, resets_at: counter.resets_at };
    Denial::new(Reason::Limit, Some(detail))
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
