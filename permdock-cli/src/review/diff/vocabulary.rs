//! Changes to what the principal, the resources and the permissions declare.

use permdock_core::catalog::Catalog;
use permdock_core::catalog::model::{
    Effect, Elevation, FieldMap, Names, Permission, Resource, Rule,
};

use super::table::restricts;
use super::{Changes, Kind, Looser};
use crate::review::rules;
use crate::review::words::{code, duration, list};

pub(super) fn compare(old: &Catalog, new: &Catalog, changes: &mut Changes) {
    let Catalog {
        permdock_catalog: _,
        approval_window_seconds: window,
        principal,
        resources,
        // Other modules compare these.
        roles: _,
        plans: _,
        rules: _,
        routes: _,
    } = old;
    if *window != new.approval_window_seconds {
        let kind =
            if *window < new.approval_window_seconds { Kind::Widened } else { Kind::Narrowed };
        let [was, is] = [*window, new.approval_window_seconds].map(duration);
        changes.add(
            kind,
            "approval_window",
            format!("the longest that a request stays open goes from {was} to {is}"),
        );
    }
    fields("principal", "its", principal, &new.principal, false, changes);
    let relations_restrict = rules(old)
        .any(|(_, rule)| restricts(rule) && rule.to.iter().any(|who| !who.relations.is_empty()));
    let all_impose = imposes(&old.rules);
    for (name, was) in resources {
        let Some(is) = new.resources.get(name) else { continue };
        let wildcards_impose = all_impose || imposes(&was.rules);
        let any_imposes =
            wildcards_impose || was.permissions.values().any(|one| imposes(&one.rules));
        resource(name, was, is, any_imposes, changes);
        let wildcards_restrict = old.rules.iter().chain(&was.rules).any(restricts_a_role);
        for (key, before) in &was.permissions {
            if let Some(after) = is.permissions.get(key) {
                let may_confine = !wildcards_impose && !imposes(&before.rules);
                fields(
                    key,
                    "the input's",
                    &before.input_fields,
                    &after.input_fields,
                    may_confine,
                    changes,
                );
                permission(key, before, after, wildcards_restrict, changes);
            }
        }
    }
    for looser in Looser::EACH {
        let (fewer, more) = looser.order(old, new);
        relations(fewer, more, looser, relations_restrict, changes);
    }
}

/// Whether some allow imposes terms, such as an approval. Confining that allow to its tenant can
/// widen access, since callers whom another allow admits would escape the terms.
fn imposes(rules: &[Rule]) -> bool {
    rules.iter().any(|rule| rule.effect == Effect::Allow && restricts(rule))
}

fn restricts_a_role(rule: &Rule) -> bool {
    restricts(rule) && rule.to.iter().any(|who| !who.roles.is_empty())
}

fn fields(
    subject: &str,
    owner: &str,
    old: &FieldMap,
    new: &FieldMap,
    may_confine: bool,
    changes: &mut Changes,
) {
    for meaning in old.keys().chain(new.keys()) {
        let (was, is) = (old.get(meaning), new.get(meaning));
        let (kind, effect) = match (meaning.as_str(), was, is) {
            _ if was == is => continue,
            ("tenant", Some(_), None) => {
                (Kind::Widened, ", so allows no longer stop at the tenant's border")
            }
            ("tenant", None, Some(_)) if may_confine => {
                (Kind::Narrowed, ", so allows now stop at the tenant's border")
            }
            // Adding or removing a version changes nothing by itself. Only `stale_on` reads it, and
            // `stale_on` does not compile without one.
            ("version", None, _) | ("version", _, None) => (Kind::Neutral, ""),
            _ => (Kind::Uncompared, ""),
        };
        let [was, is] = [was, is].map(|field| field.map_or("none".to_owned(), code));
        changes.add(
            kind,
            subject,
            format!("{owner} {} field goes from {was} to {is}{effect}", code(meaning)),
        );
    }
}

fn resource(name: &str, was: &Resource, is: &Resource, imposes: bool, changes: &mut Changes) {
    let Resource {
        description,
        hidden,
        fields: row,
        links,
        relations: _,
        rules: _,
        permissions: _,
    } = was;
    if *description != is.description {
        changes.add(Kind::Neutral, name, "its description changed");
    }
    match (hidden, is.hidden) {
        (true, false) => changes.add(
            Kind::Widened,
            name,
            "is no longer hidden, so a denial reveals that a row exists",
        ),
        (false, true) => {
            changes.add(Kind::Narrowed, name, "is now hidden, so a denial looks like a missing row")
        }
        _ => {}
    }
    fields(name, "the row's", row, &is.fields, !imposes, changes);
    for link in links.keys().chain(is.links.keys()) {
        let (kind, change) = match (links.get(link), is.links.get(link)) {
            (Some(was), Some(is)) if was == is => continue,
            (Some(was), Some(is)) => {
                (Kind::Uncompared, format!("goes from {} to {}", code(was), code(is)))
            }
            (None, _) => (Kind::Neutral, "is new".to_owned()),
            (_, None) => (Kind::Neutral, "is removed".to_owned()),
        };
        changes.add(kind, name, format!("the link {} {change}", code(link)));
    }
}

/// Reports the sources of relations that `more` has and `fewer` lacks. A wholly new relation counts
/// too, because a stored fact can name everyone who has that relation to some row.
fn relations(
    fewer: &Catalog,
    more: &Catalog,
    looser: Looser,
    restrict: bool,
    changes: &mut Changes,
) {
    let none = Names::default();
    for (name, resource) in &more.resources {
        for (relation, sources) in &resource.relations {
            let known = fewer.resources.get(name).and_then(|other| other.relations.get(relation));
            let extra: Vec<_> = sources.difference(known.unwrap_or(&none)).collect();
            if extra.is_empty() {
                continue;
            }
            let (kind, doubt) = match looser {
                Looser::Old if restrict => {
                    (Kind::Uncompared, ", and some deny, approval or limit is for a relation")
                }
                _ => (looser.kind(), ""),
            };
            let (relation, verb) = (code(relation), looser.pick("now", "no longer"));
            changes.add(
                kind,
                name,
                format!("the relation {relation} {verb} comes from {}{doubt}", list(extra)),
            );
        }
    }
}

fn permission(
    key: &str,
    was: &Permission,
    is: &Permission,
    wildcards_restrict: bool,
    changes: &mut Changes,
) {
    let Permission {
        scope,
        description,
        row,
        input,
        input_fields: _,
        read_only,
        assignable_as,
        tenant_rules,
        elevation,
        rules,
    } = was;
    let mut add = |kind, message: String| changes.add(kind, key, message);
    if *description != is.description {
        add(Kind::Neutral, "its description changed".to_owned());
    }
    if *scope != is.scope {
        add(
            Kind::Uncompared,
            format!("its scope goes from {} to {}", code(scope), code(&is.scope)),
        );
    }
    if (*row, *input) != (is.row, is.input) {
        add(Kind::Uncompared, format!("what it takes goes from {} to {}", shape(was), shape(is)));
    }
    match (read_only, is.read_only) {
        (false, true) => add(Kind::Widened, "read-only callers gain access".to_owned()),
        (true, false) => add(Kind::Narrowed, "read-only callers lose access".to_owned()),
        _ => {}
    }
    match (assignable_as, &is.assignable_as) {
        (was, is) if was == is => {}
        (_, Some(role)) => {
            add(Kind::Widened, format!("custom roles may now hold it, as {}", code(role)))
        }
        _ if wildcards_restrict || rules.iter().any(restricts_a_role) => {
            add(Kind::Uncompared, "custom roles may no longer hold it, so their holders lose that role's restrictions too".to_owned());
        }
        _ => add(Kind::Narrowed, "custom roles may no longer hold it".to_owned()),
    }
    for looser in Looser::EACH {
        let (strict, loose) = looser.order(tenant_rules, &is.tenant_rules);
        let verb = looser.pick("no longer", "now");
        match (strict, loose) {
            (Some(_), None) => add(looser.kind(), format!("tenants' approval rules {verb} apply")),
            (Some(more), Some(fewer)) if !more.is_subset(fewer) => {
                add(
                    looser.kind(),
                    format!(
                        "tenants' approval rules may {verb} read {}",
                        list(more.difference(fewer))
                    ),
                );
            }
            _ => {}
        }
    }
    let kind = match (elevation, &is.elevation) {
        (was, is) if was == is => return,
        (None, _) => Kind::Widened,
        (Some(was), Some(is)) if (&was.role, was.support) == (&is.role, is.support) => {
            if is.longest_seconds > was.longest_seconds { Kind::Widened } else { Kind::Narrowed }
        }
        _ => Kind::Uncompared,
    };
    let [was, is] = [elevation, &is.elevation]
        .map(|terms| terms.as_ref().map_or("no role".to_owned(), elevated));
    add(kind, format!("what it confers goes from {was} to {is}"));
}

fn elevated(Elevation { role, longest_seconds, support }: &Elevation) -> String {
    let access = if *support { " as support access" } else { "" };
    format!("{} for {}{access}", code(role), duration(*longest_seconds))
}

fn shape(permission: &Permission) -> &'static str {
    match (permission.row, permission.input) {
        (true, true) => "a row and an input",
        (true, false) => "a row",
        (false, true) => "an input",
        (false, false) => "nothing",
    }
}
