//! Finds the operations that each route answers.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use utoipa::openapi::path::{Operation, PathItem, Paths};

use crate::http::manifest::{Route, parameters};

/// The methods that OpenAPI knows. A route that takes any method is documented with the first five,
/// unless the app has documented some itself.
const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];

/// One operation, and the position in the manifest of the route that answers it.
pub(super) struct Place {
    pub(super) route: usize,
    pub(super) path: String,
    pub(super) method: &'static str,
}

pub(super) fn slot<'a>(item: &'a mut PathItem, method: &str) -> Option<&'a mut Option<Operation>> {
    Some(match method {
        "GET" => &mut item.get,
        "POST" => &mut item.post,
        "PUT" => &mut item.put,
        "PATCH" => &mut item.patch,
        "DELETE" => &mut item.delete,
        "HEAD" => &mut item.head,
        "OPTIONS" => &mut item.options,
        "TRACE" => &mut item.trace,
        _ => return None,
    })
}

pub(super) fn places(paths: &mut Paths, manifest: &[Route]) -> Vec<Place> {
    respell(paths);
    // To OpenAPI, paths that differ only in their parameters' names are one path.
    let mut spellings: HashMap<_, _> =
        paths.paths.keys().map(|path| (shape(path), path.clone())).collect();
    let mut documented = Vec::new();
    for (path, item) in &mut paths.paths {
        let mut has = |method| slot(item, method).is_some_and(|slot| slot.is_some());
        let methods = METHODS.into_iter().filter(|method| has(method));
        documented.extend(methods.map(|method| (path.clone(), method)));
    }

    let mut routes = Vec::from_iter(manifest.iter().enumerate());
    // Specific routes come before catch-alls, so that each operation goes to the narrowest route
    // that answers it.
    routes.sort_by_key(|(_, route)| {
        (route.method == "*", prefix(route).map(|prefix| Reverse(prefix.matches('/').count())))
    });
    let (mut places, mut claimed) = (Vec::new(), HashSet::new());
    for (position, route) in routes {
        let mut operations = Vec::new();
        let unclaimed = documented.iter().filter(|operation| !claimed.contains(*operation));
        match prefix(route) {
            // A fallback at the root claims nothing: the app may have unchecked routes beside it,
            // which it does not answer.
            Some("") => {}
            Some(prefix) => {
                let prefix = shape(prefix) + "/";
                let is_under = |path: &str| (shape(path) + "/").starts_with(&prefix);
                operations.extend(unclaimed.filter(|(path, _)| is_under(path)).cloned());
            }
            None => {
                let path = spellings.entry(shape(&route.path));
                let path = &*path.or_insert_with(|| template(&route.path));
                let on_path = |method: &&'static str| (path.clone(), *method);
                if route.method == "*" {
                    operations.extend(unclaimed.filter(|(known, _)| known == path).cloned());
                    if operations.is_empty() {
                        operations.extend(METHODS[..5].iter().map(on_path));
                    }
                } else {
                    operations.extend(METHODS.iter().find(|&&it| it == route.method).map(on_path));
                }
            }
        }
        for (path, method) in operations {
            if claimed.insert((path.clone(), method)) {
                places.push(Place { route: position, path, method });
            }
        }
    }
    places
}

/// The path prefix of a fallback or a nested service, or `None` for any other route.
fn prefix(route: &Route) -> Option<&str> {
    route.path.strip_suffix("/*").filter(|_| route.method == "*")
}

/// Rewrites the document's paths as OpenAPI templates. Apps often copy their framework's pattern
/// into `#[utoipa::path]`, and not every such pattern is valid OpenAPI.
fn respell(paths: &mut Paths) {
    for (path, item) in std::mem::take(&mut paths.paths) {
        let path = template(&path);
        match paths.paths.get_mut(&path) {
            Some(known) => known.merge_operations(item),
            None => _ = paths.paths.insert(path, item),
        }
    }
}

/// A pattern of either framework as OpenAPI writes it.
fn template(pattern: &str) -> String {
    rewrite(pattern, |name| name)
}

fn shape(pattern: &str) -> String {
    rewrite(pattern, |_| "")
}

fn rewrite(pattern: &str, rename: fn(&str) -> &str) -> String {
    let literal = |text: &str| text.replace("{{", "%7B").replace("}}", "%7D");
    let (mut path, mut done) = (String::from(if pattern.starts_with('/') { "" } else { "/" }), 0);
    for (place, name) in parameters(pattern) {
        path += &format!("{}{{{}}}", literal(&pattern[done..place.start]), rename(name));
        done = place.end;
    }
    // actix-web writes a parameter that takes the rest of the path as `{tail}*`.
    let rest = &pattern[done..];
    path + &literal(if done > 0 && rest == "*" { "" } else { rest })
}
