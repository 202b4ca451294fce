//! Which facts a call still lacks, and could be changed by.

use super::evaluation::Evaluation;
use super::facts::{Counter, Root, RulesKey};
use super::matcher::{Finding, Fit, Matcher};
use super::tenant_rules::{applicable_rules, tenant_of};
use super::walk::Outcome;
use crate::condition::given::Missing;
use crate::table::features::features;
use crate::table::rule::{Demand, Effect, Rule};
use crate::table::vocabulary::Permission;

/// What to load before deciding again. Which quota applies depends on which allows match, so the
/// counter and the tenant's rules are named only once no relation is missing.
#[derive(Debug, Default)]
pub struct MissingFacts {
    /// The stored relations to look up.
    pub relations: Vec<Root>,
    /// The quota's counter to read.
    pub counter: Option<Counter>,
    /// The tenant and permission whose approval rules to load.
    pub approval_rules: Option<RulesKey>,
}

impl<P: Permission> Evaluation<'_, P> {
    /// The facts that are not loaded, and that could change this decision.
    pub fn missing_facts(&self) -> MissingFacts {
        let has = const { features::<P>() };
        let relations = if has.stored_relations { relations(self) } else { Vec::new() };
        let allowed = relations.is_empty() && self.by_rules != Outcome::Denied;
        let approval_rules = (allowed && applicable_rules(self.call).is_none())
            .then(|| (tenant_of(self.call), P::KEY));
        let unknown =
            self.grant.metered.as_ref().filter(|metered| allowed && metered.used.is_none());
        MissingFacts {
            relations,
            counter: unknown.map(|metered| metered.counter.clone()),
            approval_rules,
        }
    }
}

fn relations<P: Permission>(evaluation: &Evaluation<'_, P>) -> Vec<Root> {
    let (call, findings) = (evaluation.call, &evaluation.findings);
    let matcher = Matcher::of(call);
    let matched = |test: fn(&Rule) -> bool| {
        findings.iter().any(|(rule, finding)| *finding == Finding::Matched && test(rule))
    };
    let denied = matched(|rule| rule.effect == Effect::Deny) && !const { features::<P>().glass };
    let allowed = matched(|rule| rule.effect == Effect::Allow && !rule.is_restricted());
    if call.row.is_none() || denied && allowed {
        return Vec::new();
    }

    let waiting = findings.iter().filter(|(rule, finding)| {
        let adds_nothing = allowed && rule.effect == Effect::Allow && !rule.has_consequences();
        // A deny or an ask applies while its relation is not loaded, and loading it may show that
        // the rule is for someone else.
        let is_open = matches!(
            finding,
            Finding::Missing(Missing::Relation) | Finding::NoPlan | Finding::WeakSignIn
        ) || *finding == Finding::Lifted
            || finding.applies(rule.effect);
        !adds_nothing && is_open && matcher.best_fit(rule).0 != Fit::Yes
    });
    let clauses = waiting.flat_map(|(rule, _)| rule.to).filter(|clause| {
        matcher.has_roles(clause)
            && clause.demands.iter().all(|demand| matcher.fit(demand) != Fit::No)
    });
    let mut nodes: Vec<Root> = Vec::new();
    for demand in clauses.flat_map(|clause| clause.demands) {
        if let Demand::Relation(relation) = demand
            && matcher.fit(demand) == Fit::Unloaded
        {
            nodes.extend(matcher.node(relation).filter(|node| !nodes.contains(node)));
        }
    }
    nodes
}
