//! The outcomes that each role can meet, read from the table.

use std::iter::once;

use crate::eval::walk::sets_aside;
use crate::table::roles::{Kind, has_role};
use crate::table::rule::{Clause, Effect, Rule};
use crate::table::vocabulary::{Policy, ResourceInfo};

/// A Markdown table, for a snapshot test, with a row for each permission and a column for each role.
///
/// A cell lists what someone with only that role can get in their own tenant: `yes`, `ask` or `no`.
/// It lists several where a condition, a relation, a quota or the like decides between them.
pub fn matrix<V: Policy>(_policy: V) -> String {
    let roles = V::ROLES.iter().filter(|role| role.kind != Kind::Plan);
    let columns: Vec<(&str, Held)> = [("(anonymous)", None), ("(no role)", Some(&[][..]))]
        .into_iter()
        .chain(roles.map(|role| (role.name, Some(role.holds))))
        .collect();
    let header = once("permission").chain(columns.iter().map(|&(name, _)| name));
    let mut rows = vec![header.map(|name| name.replace('|', "\\|")).collect()];
    for ResourceInfo { rules: wildcard, permissions, .. } in V::COVERS {
        for permission in *permissions {
            let rules = [permission.rules, wildcard, V::RULES].concat();
            let tenants_may_ask = permission.rule_fields.is_some();
            let cells = columns.iter().map(|&(_, held)| cell(&rules, held, tenants_may_ask));
            rows.push(once(permission.key.to_owned()).chain(cells).collect());
        }
    }
    markdown(&rows)
}

/// A set of roles, or `None` for a caller who has not signed in.
type Held = Option<&'static [u64]>;

fn cell(rules: &[Rule], held: Held, tenants_may_ask: bool) -> String {
    let fits = |clause: &Clause| {
        clause.anyone
            || held.is_some_and(|held| clause.roles.iter().all(|&role| has_role(held, role)))
    };
    let rules: Vec<&Rule> = rules.iter().filter(|rule| rule.to.iter().any(fits)).collect();
    let of = |effect| rules.iter().copied().filter(move |rule| rule.effect == effect);
    let always_matches = |rule: &Rule| {
        rule.to.iter().any(|clause| fits(clause) && clause.demands.is_empty())
            && rule.condition.is_none()
            && rule.validity.is_none()
            && rule.glass.is_none()
    };
    let lifters = |rule: &Rule| {
        let Rule { effect, name, .. } = *rule;
        of(Effect::Allow)
            .filter(move |allow| name.is_some_and(|name| sets_aside(allow, effect, name)))
    };
    let always_holds = |rule: &Rule| always_matches(rule) && lifters(rule).next().is_none();
    let asking = || rules.iter().copied().filter(|rule| rule.approval.is_some());

    let allowed = of(Effect::Allow).next().is_some() && !of(Effect::Deny).any(always_holds);
    let yes = allowed
        && !asking().any(always_holds)
        && of(Effect::Allow).any(|allow| allow.approval.is_none() || lifters(allow).count() > 0);
    let asks =
        allowed && (tenants_may_ask || asking().any(|rule| !lifters(rule).any(always_matches)));
    let no = of(Effect::Deny).next().is_some()
        || !of(Effect::Allow).any(|allow| always_matches(allow) && !allow.is_restricted())
        // A request needs someone to belong to.
        || asks && held.is_none();
    let outcomes = [(yes, "yes"), (asks && held.is_some(), "ask"), (no, "no")];
    let words: Vec<&str> = outcomes.iter().filter(|(can, _)| *can).map(|&(_, word)| word).collect();
    words.join("/")
}

fn markdown(rows: &[Vec<String>]) -> String {
    let Some(header) = rows.first() else { return String::new() };
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..header.len()).filter_map(width).collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} "));
        cells.chain(once("|\n".to_owned())).collect::<String>()
    };
    [header, &rule].into_iter().chain(&rows[1..]).map(line).collect()
}
