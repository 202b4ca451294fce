//! What in a catalog deserves a second look.

use std::collections::{BTreeSet, HashSet};

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{Access, Effect, Route, Rule, Who};
use serde::Serialize;

use super::condition::outside_names;
use super::diff::Hierarchy;
use super::entry::Entry;
use super::{approvers, permissions, rules, words};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Check {
    Observed,
    SelfApproval,
    NothingShown,
    Unheld,
    Unrouted,
    OutsideCode,
}

pub(super) type Finding = Entry<Check>;

pub(super) fn findings(catalog: &Catalog) -> Vec<Finding> {
    let mut findings = BTreeSet::new();
    let mut add = |kind, subject: &str, message| {
        findings.insert(Finding { kind, subject: subject.to_owned(), message });
    };
    // An activation's approvers always see its justification, role and length.
    let activations = permissions(catalog).filter(|(_, one, _)| one.elevation.is_some());
    let activations: HashSet<&String> = activations.map(|(key, ..)| key).collect();
    let mut used = HashSet::new();
    for (target, rule) in rules(catalog) {
        let of_rule = || format!("for {}{}", words::any_of(&rule.to), words::name(rule));
        let outside = outside_code(rule);
        if !outside.is_empty() {
            let names = words::list(outside);
            add(Check::OutsideCode, &target, format!("a rule {} uses {names}", of_rule()));
        }
        let Some(approval) = &rule.approval else { continue };
        let asked = || format!("asking {} {}", words::stages(approval), of_rule());
        if !approval.distinct {
            add(Check::SelfApproval, &target, format!("{} has `.distinct(false)`", asked()));
        }
        if approval.show.is_empty() && !activations.contains(&target) {
            add(Check::NothingShown, &target, format!("{} has no `.show([…])`", asked()));
        }
        used.extend(approvers(rule).flat_map(|who| &who.holders));
    }
    for Route { method, path, access } in &catalog.routes {
        match access {
            Access::Permission(key) => _ = used.insert(key),
            Access::Checked { before, inside } => used.extend(before.iter().chain(inside)),
            Access::Observed(key) => {
                let message = format!("it is unprotected: {} is only observed", words::code(key));
                add(Check::Observed, &format!("{method} {path}"), message);
            }
            Access::Public | Access::OwnRules(_) => {}
        }
    }
    let hierarchy = Hierarchy::of(catalog);
    for (key, permission, resource) in permissions(catalog) {
        let own = || permission.rules.iter().chain(&resource.rules).chain(&catalog.rules);
        if let Some(reason) = why_unheld(own, hierarchy) {
            add(Check::Unheld, key, reason.to_owned());
        }
        if !catalog.routes.is_empty() && !used.contains(key) {
            add(Check::Unrouted, key, "no route in the catalog is protected by it".to_owned());
        }
    }
    findings.into_iter().collect()
}

fn why_unheld<'a, I: Iterator<Item = &'a Rule>>(
    rules: impl Fn() -> I,
    hierarchy: Hierarchy<'_>,
) -> Option<&'static str> {
    let allows = || rules().filter(|rule| rule.effect == Effect::Allow);
    if allows().next().is_none() {
        return Some("no rule allows it");
    }
    let denies =
        rules().filter(|rule| rule.effect == Effect::Deny && words::circumstances(rule).is_empty());
    let barred: BTreeSet<&Who> = denies.flat_map(|rule| &rule.to).collect();
    let is_barred = |who| barred.iter().any(|barred| hierarchy.within(who, barred));
    allows()
        .all(|allow| allow.break_glass.is_none() && allow.to.iter().all(is_barred))
        .then_some("everyone whom it is allowed to is always denied it")
}

pub(super) fn rules_with_outside_code(catalog: &Catalog) -> usize {
    rules(catalog).filter(|(_, rule)| !outside_code(rule).is_empty()).count()
}

fn outside_code(rule: &Rule) -> BTreeSet<String> {
    let except = rule.approval.as_ref().and_then(|approval| approval.except.as_ref());
    rule.when
        .iter()
        .chain(except)
        .flat_map(|source| outside_names(source, &rule.constants))
        .collect()
}
