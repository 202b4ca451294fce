//! Changes to routes.

use std::collections::{BTreeMap, BTreeSet};

use permdock_core::catalog::model::{Access, Route};

use super::{Changes, Kind};
use crate::review::words::{code, join};

type Guards<'a> = BTreeSet<&'a Access>;

pub(super) fn compare(old: &BTreeSet<Route>, new: &BTreeSet<Route>, changes: &mut Changes) {
    if new.is_empty() && !old.is_empty() {
        return changes.add(Kind::Uncompared, "routes", "the new catalog lists none");
    }
    let (before, after) = (by_address(old), by_address(new));
    for (&(method, path), is) in &after {
        let (kind, message) = match before.get(&(method, path)) {
            Some(was) if was == is => continue,
            None => (Kind::Widened, format!("a new route, which is {}", guards(is))),
            Some(was) => {
                let kind = match () {
                    () if was.iter().all(|access| is_open(access)) => Kind::Narrowed,
                    () if is.iter().any(|access| is_open(access)) => Kind::Widened,
                    () => Kind::Uncompared,
                };
                (kind, format!("is now {}; before, {}", guards(is), guards(was)))
            }
        };
        changes.add(kind, &format!("{method} {path}"), message);
    }
    for (&(method, path), was) in before.iter().filter(|(address, _)| !after.contains_key(address))
    {
        let heir = new.iter().find(|other| {
            was.iter().any(|&access| !is_open(access) && *access != other.access)
                && may_answer(other, method, path)
        });
        let (kind, message) = match heir {
            None => (Kind::Narrowed, "the route is removed".to_owned()),
            Some(Route { method, path, access }) => {
                let (heir, access) = (code(format!("{method} {path}")), guard(access));
                (
                    Kind::Uncompared,
                    format!(
                        "the route is removed, and its requests may now reach {heir}, which is {access}"
                    ),
                )
            }
        };
        changes.add(kind, &format!("{method} {path}"), message);
    }
}

fn is_open(access: &Access) -> bool {
    matches!(access, Access::Public | Access::Observed(_))
}

fn by_address(routes: &BTreeSet<Route>) -> BTreeMap<(&str, &str), Guards<'_>> {
    let mut by_address: BTreeMap<_, Guards<'_>> = BTreeMap::new();
    for Route { method, path, access } in routes {
        by_address.entry((method.as_str(), path.as_str())).or_default().insert(access);
    }
    by_address
}

/// Whether some request for this method and path pattern might match `route`.
fn may_answer(route: &Route, method: &str, path: &str) -> bool {
    let methods = [route.method.as_str(), method];
    if !(methods[0] == method || methods.contains(&"*") || methods == ["GET", "HEAD"]) {
        return false;
    }
    // A catch-all, or one of actix's regular expressions.
    let takes_the_rest =
        |part: &str| part.contains('*') || part.contains('{') && part.contains(':');
    let (mut own, mut other) = (route.path.split('/'), path.split('/'));
    loop {
        match [own.next(), other.next()] {
            [None, None] => return true,
            parts if parts.into_iter().flatten().any(takes_the_rest) => return true,
            [Some(own), Some(other)]
                if own == other || own.contains('{') || other.contains('{') => {}
            _ => return false,
        }
    }
}

fn guards(guards: &Guards<'_>) -> String {
    join(guards.iter().map(|access| guard(access)), " or ")
}

fn guard(access: &Access) -> String {
    match access {
        Access::Public => "public".to_owned(),
        Access::Permission(key) => format!("protected by {}", code(key)),
        Access::OwnRules(name) => format!("under the rules of {}", code(name)),
        Access::Checked { before, inside } => {
            let before = (!before.is_empty())
                .then(|| format!("protected by {}", join(before.iter().map(code), " and ")));
            let inside = (!inside.is_empty()).then(|| {
                format!("checked in its handler for {}", join(inside.iter().map(code), " or "))
            });
            join(before.into_iter().chain(inside), ", and ")
        }
        Access::Observed(key) => format!("unprotected, and only observed for {}", code(key)),
    }
}
