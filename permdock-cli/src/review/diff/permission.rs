//! Compares the rules of each permission, with those of its wildcards.
//!
//! Both sides are read under the new roles. What a change of roles does is reported on its own.

use std::collections::{HashMap, HashSet};

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{Effect, Rule};

use super::pair::Pair;
use super::table::{Known, Table};
use super::{Changes, Hierarchy, Kind, Looser, grants, restrictions};
use crate::review::{approvers, permissions, rules};

/// A catalog's rules, grouped by the permission or the wildcard that they name.
struct Tables<'a>(HashMap<Target<'a>, Vec<Known<'a>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target<'a> {
    All,
    Resource(&'a str),
    Permission(&'a str, &'a str),
}

impl<'a> Tables<'a> {
    fn of(catalog: &'a Catalog, ids: &mut HashMap<&'a Rule, usize>) -> Self {
        let mut tables = HashMap::new();
        let mut add = |target, rules: &'a [Rule]| {
            tables.insert(target, rules.iter().map(|rule| Known::new(rule, ids)).collect());
        };
        add(Target::All, &catalog.rules);
        for (name, resource) in &catalog.resources {
            add(Target::Resource(name), &resource.rules);
            for (key, permission) in &resource.permissions {
                add(Target::Permission(name, key), &permission.rules);
            }
        }
        Self(tables)
    }

    fn rules(&self, target: Target<'a>) -> impl Iterator<Item = &Known<'a>> {
        self.0.get(&target).into_iter().flatten()
    }

    fn deciding(&'a self, targets: [Target<'a>; 3]) -> Table<'a> {
        Table::new(targets.into_iter().flat_map(|target| self.rules(target)))
    }
}

pub(super) fn compare(old: &Catalog, new: &Catalog, changes: &mut Changes) {
    let mut ids = HashMap::new();
    let (before, after) = (Tables::of(old, &mut ids), Tables::of(new, &mut ids));
    let is_kept = |&target: &_| {
        let [was, is] = [&before, &after].map(|tables| tables.rules(target).map(|known| known.id));
        before.0.contains_key(&target) && was.eq(is)
    };
    let kept: HashSet<Target<'_>> = after.0.keys().copied().filter(is_kept).collect();
    let hierarchy = Hierarchy::of(new);
    let (global_roles, holders) = (hierarchy.global_roles(), holders(new));
    for (name, resource) in &new.resources {
        for (key, permission) in &resource.permissions {
            let targets = [Target::Permission(name, key), Target::Resource(name), Target::All];
            if targets.iter().all(|target| kept.contains(target)) {
                continue;
            }
            let is_new = !before.0.contains_key(&targets[0]);
            let was =
                if is_new { Table::new(std::iter::empty()) } else { before.deciding(targets) };
            let is = after.deciding(targets);
            let admits_strangers = [&was, &is]
                .iter()
                .any(|table| table.with_effect(Effect::Allow).any(|line| line.who.anyone));
            // A permission that is named in `holder(…)` is also decided without a row or an input.
            let has_data = !holders.contains(key);
            let count = changes.0.len();
            for looser in
                Looser::EACH.into_iter().filter(|&looser| !is_new || looser == Looser::New)
            {
                let (strict, loose) = looser.order(&was, &is);
                let pair = Pair {
                    looser,
                    strict,
                    loose,
                    hierarchy,
                    window: new.approval_window_seconds,
                    tenant_rules: permission.tenant_rules.is_some(),
                    global_roles: &global_roles,
                    present: [has_data, !admits_strangers, has_data, false],
                };
                let found: Vec<_> =
                    grants::gained(&pair).chain(restrictions::lost(&pair)).collect();
                if looser == Looser::New
                    && found.is_empty()
                    && let Some(doubt) = restrictions::side_effect(&pair)
                {
                    changes.add(Kind::Uncompared, key, doubt);
                }
                for message in found {
                    changes.add(looser.kind(), key, message);
                }
            }
            if changes.0.len() == count {
                let message = if is_new {
                    "a new permission, which no rule allows"
                } else {
                    "its rules are written differently"
                };
                changes.add(Kind::Neutral, key, message);
            }
        }
    }
    let remaining: HashSet<&String> = permissions(new).map(|(key, ..)| key).collect();
    for (key, ..) in permissions(old).filter(|(key, ..)| !remaining.contains(key)) {
        changes.add(Kind::Narrowed, key, "the permission is removed, so everyone loses it");
    }
}

fn holders(catalog: &Catalog) -> HashSet<&String> {
    let approvers = rules(catalog).flat_map(|(_, rule)| approvers(rule));
    approvers.flat_map(|who| &who.holders).collect()
}
