//! What a checked router knows of its routes.

use std::ops::Range;

use super::access::Access;
use super::declaration::Declaration;
use crate::error::ConfigError;

/// One entry of a checked router's manifest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The HTTP method, or `*` for a fallback or a service.
    pub method: &'static str,
    /// The whole path pattern. A fallback or a nested service ends in `/*`.
    pub path: String,
    /// Who may call it.
    pub access: Access,
}

/// The routes of a checked router.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    routes: Vec<Route>,
    /// One for each route.
    declarations: Vec<Declaration>,
}

impl Manifest {
    /// In the order that they were added.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// Adds one handler. `method` is `*` if it takes any.
    pub fn add(&mut self, method: &'static str, path: &str, declaration: Declaration) {
        self.routes.push(Route { method, path: path.to_owned(), access: declaration.access });
        self.declarations.push(declaration);
    }

    /// Adds something that answers every method and every path under `prefix`.
    pub fn add_catch_all(&mut self, prefix: &str, declaration: Declaration) {
        self.add("*", &format!("{}/*", prefix.trim_end_matches('/')), declaration);
    }

    /// Adds the routes of another router, under `prefix`.
    pub fn nest(&mut self, prefix: &str, nested: Self) {
        for (route, declaration) in nested.routes.into_iter().zip(nested.declarations) {
            self.add(route.method, &Self::join(prefix, &route.path), declaration);
        }
    }

    /// The whole path of a route that is nested under `prefix`.
    pub fn join(prefix: &str, path: &str) -> String {
        match (prefix.trim_end_matches('/'), path) {
            ("", _) => path.to_owned(),
            (_, "/" | "") => prefix.to_owned(),
            (prefix, path) => format!("{prefix}{path}"),
        }
    }

    /// Finds, at start-up, a route that lacks a parameter which one of its rows is found by.
    pub fn check(&self) -> Result<(), ConfigError> {
        for (Route { method, path, .. }, declaration) in self.routes.iter().zip(&self.declarations)
        {
            for need in (declaration.needs)() {
                need.find(
                    &parameter_names(path),
                    || !path.ends_with("/*"),
                    &format!("`{method} {path}`"),
                )?;
            }
        }
        Ok(())
    }
}

/// The position of the one parameter called `<resource>_id`, else of a last one called `id`.
/// No parameter is known to be the last unless `names` are those of the whole route.
pub(crate) fn id_parameter(
    resource: &str,
    names: &[&str],
    is_whole_route: impl FnOnce() -> bool,
) -> Option<usize> {
    let mut named = (0..names.len()).filter(|&at| names[at].strip_suffix("_id") == Some(resource));
    match (named.next(), named.next()) {
        (Some(only), None) => Some(only),
        (None, _) if names.last() == Some(&"id") && is_whole_route() => Some(names.len() - 1),
        _ => None,
    }
}

fn parameter_names(pattern: &str) -> Vec<&str> {
    parameters(pattern).into_iter().map(|(_, name)| name).collect()
}

/// Each parameter's place, braces included, and its name. Reads `{name}`, axum's `{*name}` and
/// `{{`, and actix's `{name:regex}`.
pub(crate) fn parameters(pattern: &str) -> Vec<(Range<usize>, &str)> {
    let (mut names, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, brace) in pattern.match_indices(['{', '}']) {
        if brace == "{" {
            start = if depth == 0 { at + 1 } else { start };
            depth += 1;
        } else if depth > 0 {
            depth -= 1;
            let inside = &pattern[start..at];
            if depth == 0 && !inside.starts_with('{') {
                let name = inside.trim_start_matches('*').split(':').next();
                names.extend(name.map(|name| (start - 1..at + 1, name)));
            }
        }
    }
    names
}
