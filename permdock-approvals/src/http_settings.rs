//! What `http` keeps with a handle. The handle carries it, and reads none of it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::error::ConfigError;

pub(crate) struct HttpSettings {
    pub(crate) body_limits: BodyLimits,
    pub(crate) challenge: String,
    pub(crate) trusted_origins: Vec<String>,
    pub(crate) layers: SeenLayers,
    /// The app's hook, as a type that only `http` knows.
    pub(crate) on_refusal: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyLimits {
    pub(crate) bytes: usize,
    pub(crate) deadline: Duration,
}

/// A layer's permission, and the method and route of a request, where that is known.
pub(crate) type LayerOnRoute = (&'static str, Option<String>);

/// What requests have shown of the app's layers, which a router cannot see into.
#[derive(Default)]
pub(crate) struct SeenLayers {
    /// Whether any layer spends. If none does, no check needs to look for one around it.
    pub(crate) any: AtomicBool,
    pub(crate) mistakes: Mutex<HashMap<LayerOnRoute, ConfigError>>,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            body_limits: BodyLimits { bytes: 2 * 1024 * 1024, deadline: Duration::from_secs(30) },
            challenge: "Bearer".to_owned(),
            trusted_origins: Vec::new(),
            layers: SeenLayers::default(),
            on_refusal: None,
        }
    }
}

impl HttpSettings {
    /// Why they cannot work, if they cannot.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let is_origin = |origin: &String| {
            origin
                .split_once("://")
                .is_some_and(|(_, host)| !host.is_empty() && !host.contains('/'))
        };
        let is_printable = |byte| (b' '..=b'~').contains(&byte);
        if self.body_limits.deadline.is_zero() {
            Some("the `body_deadline` must be longer than zero")
        } else if self.challenge.is_empty() || !self.challenge.bytes().all(is_printable) {
            Some("the `challenge` must be printable ASCII, such as `Bearer realm=\"api\"`")
        } else if !self.trusted_origins.iter().all(is_origin) {
            Some(
                "a trusted origin is a scheme and a host with no path, such as `https://app.example.com`",
            )
        } else {
            None
        }
    }
}
