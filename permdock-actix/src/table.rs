//! Orders a checked router's entries.
//!
//! actix-web takes the first match and never leaves a scope that it has entered, so in the order
//! of writing, a route could be in the manifest and never be reached.

use std::sync::Arc;

use actix_web::Scope;
use actix_web::web::{self, ServiceConfig};
use permdock_approvals::ConfigError;

use crate::routing::Endpoint;

/// Runs once in each worker.
pub(crate) type Registration = Arc<dyn Fn(&mut ServiceConfig) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Table {
    entries: Vec<(String, Entry)>,
    fallback: Option<Registration>,
    /// A prefix that two scopes have, here or further in.
    clash: Option<String>,
}

#[derive(Clone)]
enum Entry {
    Resource(Vec<Endpoint>),
    Service(Registration),
    Scope(Registration),
}

impl Table {
    pub(crate) fn add_resource(&mut self, path: &str, endpoints: Vec<Endpoint>) {
        self.add(path, Entry::Resource(endpoints));
    }

    pub(crate) fn add_service(&mut self, path: &str, register: Registration) {
        self.add(path, Entry::Service(register));
    }

    pub(crate) fn add_scope(
        &mut self,
        prefix: &str,
        register: impl Fn(Scope, &mut ServiceConfig) + Send + Sync + 'static,
    ) {
        let prefix = prefix.trim_end_matches('/');
        let owned = prefix.to_owned();
        self.add(
            prefix,
            Entry::Scope(Arc::new(move |config| register(web::scope(&owned), config))),
        );
    }

    pub(crate) fn set_fallback(&mut self, register: Registration) {
        self.fallback = Some(register);
    }

    pub(crate) fn inherit_clash(&mut self, other: &Self) {
        self.clash = self.clash.take().or_else(|| other.clash.clone());
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.inherit_clash(&other);
        self.fallback = other.fallback.or(self.fallback.take());
        for (path, entry) in other.entries {
            self.add(&path, entry);
        }
    }

    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        self.clash.as_ref().map_or(Ok(()), |prefix| {
            Err(ConfigError::Wiring(format!(
                "two routers or services are nested at `{prefix}/`, and actix-web would reach only the first; merge them, or give each its own prefix"
            )))
        })
    }

    pub(crate) fn configure(&self, config: &mut ServiceConfig) {
        for (path, entry) in &self.entries {
            match entry {
                Entry::Service(register) | Entry::Scope(register) => register(config),
                Entry::Resource(endpoints) => _ = config.service(resource(path, endpoints)),
            }
        }
        if let Some(register) = &self.fallback {
            register(config);
        }
    }

    fn add(&mut self, path: &str, entry: Entry) {
        // One resource per path, or the first would answer 405 for the methods of the second.
        for (known_path, known) in &mut self.entries {
            match (known, &entry) {
                (Entry::Resource(known), Entry::Resource(new)) if known_path == path => {
                    return known.extend_from_slice(new);
                }
                (Entry::Scope(_), Entry::Scope(_))
                    if covers(known_path, path) && covers(path, known_path) =>
                {
                    self.clash = Some(path.to_owned());
                }
                _ => {}
            }
        }
        // A service lets a request with another method go on to the next entry, and a resource
        // answers 405, so services go first.
        let is_fixed = !path.contains('{') && !matches!(entry, Entry::Scope(_));
        let goes_before = |(known_path, known): &(String, Entry)| match known {
            Entry::Service(_) if !known_path.contains('{') => false,
            Entry::Scope(_) if covers(known_path, path) => true,
            _ => is_fixed,
        };
        let position = self.entries.iter().position(goes_before).unwrap_or(self.entries.len());
        self.entries.insert(position, (path.to_owned(), entry));
    }
}

/// Whether a scope at `prefix` would take every request for `path`.
fn covers(prefix: &str, path: &str) -> bool {
    let takes_any =
        |part: &str| part.starts_with('{') && part.ends_with('}') && !part.contains(':');
    let mut parts = path.split('/');
    prefix.split('/').all(|own| parts.next().is_some_and(|part| own == part || takes_any(own)))
}

fn resource(path: &str, endpoints: &[Endpoint]) -> actix_web::Resource {
    let paths = if path == "/" { vec!["/", ""] } else { vec![path] };
    // A handler of its own for `HEAD` comes before the one for `GET`, and `any` last.
    let mut endpoints: Vec<&Endpoint> = endpoints.iter().collect();
    endpoints.sort_by_key(|endpoint| (endpoint.method == "*", endpoint.method != "HEAD"));
    let routes = endpoints.into_iter().map(|endpoint| (endpoint.build)());
    routes.fold(web::resource(paths), actix_web::Resource::route)
}
