//! What a checked router knows of its routes.

use std::ops::Range;

use super::access::Access;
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
pub struct Manifest(Vec<Route>);

impl Manifest {
    /// In the order that they were added.
    pub fn routes(&self) -> &[Route] {
        &self.0
    }

    /// Adds one handler. `method` is `*` if it takes any.
    pub fn add(&mut self, method: &'static str, path: &str, access: Access) {
        self.0.push(Route { method, path: path.to_owned(), access });
    }

    /// Adds something that answers every method and every path under `prefix`.
    pub fn add_catch_all(&mut self, prefix: &str, access: Access) {
        self.add("*", &format!("{}/*", prefix.trim_end_matches('/')), access);
    }

    /// Adds the routes of another router, under `prefix`.
    pub fn nest(&mut self, prefix: &str, nested: Self) {
        for Route { method, path, access } in nested.0 {
            let path = match (prefix.trim_end_matches('/'), path.as_str()) {
                ("", _) => path,
                (_, "/" | "") => prefix.to_owned(),
                (prefix, path) => format!("{prefix}{path}"),
            };
            self.0.push(Route { method, path, access });
        }
    }

    /// Finds, at start-up, a row permission on a route without an id.
    pub fn check(&self) -> Result<(), ConfigError> {
        for Route { method, path, access } in &self.0 {
            if let Access::Protected { permission, row: Some(resource) } = *access
                && id_parameter(resource, &parameter_names(path), || !path.ends_with("/*"))
                    .is_none()
            {
                let route = format!("`{method} {path}`");
                return Err(ConfigError::NoIdParameter { permission, resource, route });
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
