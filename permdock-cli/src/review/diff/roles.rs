//! Changes to roles and plans. Inheritance carries allows, approvers' rights and restrictions alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{Effect, Names, Role, Who};

use super::table::restricts;
use super::{Changes, Kind, Looser};
use crate::review::words::{code, join, list};
use crate::review::{approvers, rules};

/// The permissions and wildcards whose rules name a role.
#[derive(Default)]
struct Uses {
    allowed: BTreeSet<String>,
    approves: BTreeSet<String>,
    restricted: BTreeSet<String>,
}

pub(super) fn compare(old: &Catalog, new: &Catalog, changes: &mut Changes) {
    family("role", [&old.roles, &new.roles], &uses([old, new], |who| &who.roles), changes);
    family("plan", [&old.plans, &new.plans], &uses([old, new], |who| &who.plans), changes);
}

fn uses(catalogs: [&Catalog; 2], named: fn(&Who) -> &Names) -> HashMap<&String, Uses> {
    let mut uses: HashMap<_, Uses> = HashMap::new();
    for (target, rule) in catalogs.into_iter().flat_map(rules) {
        for name in rule.to.iter().flat_map(named) {
            let uses = uses.entry(name).or_default();
            uses.allowed.extend((rule.effect == Effect::Allow).then(|| target.clone()));
            uses.restricted.extend(restricts(rule).then(|| target.clone()));
        }
        for name in approvers(rule).flat_map(named) {
            uses.entry(name).or_default().approves.insert(target.clone());
        }
    }
    uses
}

fn family(
    noun: &str,
    [old, new]: [&BTreeMap<String, Role>; 2],
    uses: &HashMap<&String, Uses>,
    changes: &mut Changes,
) {
    let (none, unused) = (Names::default(), Uses::default());
    for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
        let (subject, was, is) = (format!("{noun} {name}"), old.get(name), new.get(name));
        match (was, is) {
            (Some(Role { description, global, inherits: _ }), Some(is)) => {
                if *global != is.global {
                    let (kind, reach) = match is.global {
                        true => (Kind::Widened, "now holds in every tenant"),
                        false => {
                            (Kind::Uncompared, "is no longer global, so tenants can hand it out")
                        }
                    };
                    changes.add(kind, &subject, reach);
                }
                if *description != is.description {
                    changes.add(Kind::Neutral, &subject, "its description changed");
                }
            }
            (None, _) => changes.add(Kind::Neutral, &subject, "is new"),
            (_, None) => changes.add(Kind::Neutral, &subject, "is removed"),
        }
        let [was, is] = [was, is].map(|role| role.map_or(&none, |role| &role.inherits));
        for looser in Looser::EACH {
            let (fewer, more) = looser.order(was, is);
            for inherited in more.difference(fewer) {
                let Uses { allowed, approves, restricted } = uses.get(inherited).unwrap_or(&unused);
                let head =
                    format!("{} inherits {}", looser.pick("now", "no longer"), code(inherited));
                let rights = [("access to", allowed), ("the right to approve", approves)];
                let rights = rights.iter().filter(|(_, targets)| !targets.is_empty());
                let rights = join(
                    rights.map(|(right, targets)| format!("{right} {}", list(*targets))),
                    ", and ",
                );
                let message = match rights.as_str() {
                    "" => head.clone(),
                    rights => format!("{head}, so {} its {rights}", looser.pick("gains", "loses")),
                };
                changes.add(looser.kind(), &subject, message);
                if !restricted.is_empty() {
                    let (kind, verb) =
                        looser.pick((Kind::Narrowed, "comes under"), (Kind::Widened, "escapes"));
                    let targets = list(restricted);
                    changes.add(
                        kind,
                        &subject,
                        format!("{head}, so {verb} its denies, approvals or limits on {targets}"),
                    );
                }
            }
        }
    }
}
