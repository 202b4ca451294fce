//! The denies, approvals and obligations of the stricter side that the looser side may not impose.

use std::collections::{BTreeSet, HashSet};

use permdock_core::catalog::model::{Approval, Effect, Rule};

use super::approval::Comparison;
use super::pair::Pair;
use super::table::{Line, TRIED, Table, is_restricted};
use crate::review::words::{self, after_verb, code};

pub(super) fn lost<'a>(pair: &'a Pair<'a>) -> Vec<String> {
    let search = Search::new(pair);
    let mut found = Vec::new();
    for &line in pair.strict.lines.iter().filter(|&&line| !pair.loose.has(line)) {
        if line.rule.effect == Effect::Deny {
            found.extend(search.deny(line));
        }
        if let Some(approval) = &line.rule.approval {
            found.extend(search.approval(line, approval));
        }
        found.extend(line.rule.obligations.iter().filter_map(|owed| search.obligation(line, owed)));
    }
    found
}

struct Search<'a> {
    pair: &'a Pair<'a>,
    approvals: Comparison<'a>,
    /// The looser side's allows, one for each distinct set of approval, waivers and obligations.
    /// `None` if there are too many to compare.
    grants: Option<Vec<&'a Rule>>,
}

impl<'a> Search<'a> {
    fn new(pair: &'a Pair<'a>) -> Self {
        let mut seen = HashSet::new();
        let grants = pair.loose.with_effect(Effect::Allow).map(|line| line.rule).filter(|rule| {
            let name = rule.name.as_ref().filter(|name| pair.loose.set_aside.contains(name));
            seen.insert((name, &rule.approval, &rule.waives, &rule.obligations))
        });
        let grants = Some(grants.collect::<Vec<_>>()).filter(|grants| grants.len() <= TRIED);
        let approvals = Comparison {
            looser: pair.looser,
            hierarchy: pair.hierarchy,
            window: pair.window,
            may_merge: pair.tenant_rules || has_stages_to_merge(pair.strict),
        };
        Self { pair, approvals, grants }
    }

    fn deny(&self, line: Line<'a>) -> Option<String> {
        let is_kept =
            self.covering(line, Effect::Deny).any(|other| self.is_as_firm(line.rule, other.rule));
        (!is_kept).then(|| self.change(line, ["is no longer denied", "is now denied"], |_| true))
    }

    fn approval(&self, line: Line<'a>, approval: &Approval) -> Vec<String> {
        let Pair { strict, loose, .. } = *self.pair;
        let imposes = |other: &Rule| {
            self.is_as_firm(line.rule, other)
                && other
                    .approval
                    .as_ref()
                    .is_some_and(|own| self.approvals.laxer(approval, own).is_empty())
        };
        // An allow that waives this approval need not be reported here. Either it waived it before
        // too, or `grants` reports it as new access.
        let waives = |allow: &Rule| {
            line.rule.name.as_ref().is_some_and(|name| {
                allow.waives.contains(name) && !strict.waived_in_part.contains(name)
            })
        };
        let mut covering =
            self.covering(line, line.rule.effect).chain(self.covering(line, Effect::Ask));
        if covering.any(|other| imposes(other.rule))
            || self.every_grant(|allow| imposes(allow) || waives(allow))
        {
            return Vec::new();
        }
        let edited = loose
            .counterpart(line, strict)
            .and_then(|other| Some((other, other.rule.approval.as_ref()?)));
        let mut found = Vec::new();
        if let Some((other, terms)) = edited {
            let (who, name) = (words::who(line.who), words::name(line.rule));
            let terms = self.approvals.laxer(approval, terms).into_iter();
            found.extend(terms.map(|term| format!("in the approval for {who}{name}, {term}")));
            if !found.is_empty() && self.pair.applies_within(line, other) {
                return found;
            }
        }
        let stages = words::stages(approval);
        let verbs = ["no longer needs", "now needs"].map(|verb| match edited {
            Some(_) => format!("{verb} approval"),
            None => format!("{verb} {stages}"),
        });
        found.push(self.change(line, [&verbs[0], &verbs[1]], |other| other.approval.is_some()));
        found
    }

    fn obligation(&self, line: Line<'a>, owed: &str) -> Option<String> {
        let imposes = |other: &Rule| other.obligations.contains(owed);
        if self.covering(line, Effect::Allow).any(|other| imposes(other.rule))
            || self.every_grant(imposes)
        {
            return None;
        }
        let verbs = ["no longer owes", "now owes"].map(|verb| format!("{verb} {}", code(owed)));
        Some(self.change(line, [&verbs[0], &verbs[1]], imposes))
    }

    /// The looser side's rules that apply wherever `line` does.
    fn covering(&self, line: Line<'a>, effect: Effect) -> impl Iterator<Item = Line<'a>> {
        self.pair
            .loose
            .near(line, effect)
            .filter(move |&other| self.pair.applies_within(line, other))
    }

    fn every_grant(&self, test: impl Fn(&Rule) -> bool) -> bool {
        self.grants.as_ref().is_some_and(|grants| grants.iter().all(|allow| test(allow)))
    }

    /// Whether `other` is as hard to waive or lift as `rule`: any allow that sets it aside would
    /// also have set `rule` aside.
    fn is_as_firm(&self, rule: &Rule, other: &Rule) -> bool {
        let Pair { strict, loose, .. } = *self.pair;
        rule.name == other.name
            || other.name.as_ref().is_none_or(|name| !loose.set_aside.contains(name))
                && rule.name.as_ref().is_none_or(|name| !strict.waived_in_part.contains(name))
    }

    /// Says that a restriction ended, began, or applies to other calls than before.
    fn change(
        &self,
        line: Line<'a>,
        [ended, began]: [&str; 2],
        imposes: impl Fn(&Rule) -> bool,
    ) -> String {
        let Pair { looser, strict, loose, .. } = *self.pair;
        let who = words::who(line.who);
        let when =
            |line: Line<'_>, otherwise| after_verb(words::circumstances(line.rule), otherwise);
        let (verb, name) = (looser.pick(ended, began), words::name(line.rule));
        match loose.counterpart(line, strict) {
            Some(other) if imposes(other.rule) => {
                let (old, new) = looser.order(line, other);
                let [was, is] =
                    [old, new].map(|line| when(line, " in every case") + &words::name(line.rule));
                format!("{who} {began}{is}; before,{was}")
            }
            None if line.rule.effect == Effect::Allow => {
                format!("{who} {verb}{}{name}, where another allow lets them in", when(line, ""))
            }
            _ => format!("{who} {verb}{}{name}", when(line, "")),
        }
    }
}

/// Whether two approvals have different approvers, whose stages would merge if they were the same.
fn has_stages_to_merge(table: &Table<'_>) -> bool {
    let approvals: BTreeSet<&Approval> =
        table.lines.iter().filter_map(|line| line.rule.approval.as_deref()).collect();
    let mut approvers =
        approvals.iter().flat_map(|approval| &approval.stages).map(|stage| &stage.by);
    let first = approvers.next();
    approvals.len() > 1 && approvers.any(|other| Some(other) != first)
}

/// Describes how changes that each narrow access might still widen it in combination, if they
/// might.
pub(super) fn side_effect(&Pair { strict, loose, .. }: &Pair<'_>) -> Option<&'static str> {
    let allows = || strict.with_effect(Effect::Allow);
    let changed = || allows().filter(|&line| !loose.has(line));
    let asked: HashSet<&String> = loose.lines.iter().flat_map(|line| &line.rule.name).collect();
    if changed().any(|line| {
        is_restricted(line.rule) && line.rule.waives.iter().any(|name| asked.contains(name))
    }) {
        return Some(
            "a waiver with fields or a quota changed, so a call that was refused for going beyond it may now be sent for approval",
        );
    }
    let counters = allows().flat_map(|line| &line.rule.quota);
    let counters: HashSet<_> =
        counters.map(|quota| (quota.window_seconds, quota.per_tenant)).collect();
    let has_fields = allows().any(|line| line.rule.fields.is_some());
    let is_one_rule =
        allows().next().is_none_or(|first| allows().all(|line| line.rule == first.rule));
    if changed().next().is_some()
        && !is_one_rule
        && (counters.len() > 1 || counters.len() == 1 && has_fields)
    {
        return Some(
            "an allow changed among several with quotas or fields, so a call may now count against another quota, or none",
        );
    }
    let [was, is] = [strict, loose].map(|table| {
        let approvals = table.lines.iter().filter_map(|line| line.rule.approval.as_deref());
        approvals
            .filter(|approval| approval.sequential)
            .map(|approval| &approval.stages)
            .collect::<BTreeSet<_>>()
    });
    (was.len() > 1 && was != is).then_some("one of several sequences of approvers changed, so their stages may now combine in another way")
}
