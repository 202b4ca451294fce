//! Builds the handle, and refuses settings that cannot work.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use permdock_core::__private::{Features, permissions, reads_relations};
use permdock_core::Policy;

use super::ledger::Ledger;
use super::permdock::{PermDock, Shared};
use crate::error::ConfigError;
use crate::events::{DecisionSink, Queue};
use crate::relations::{RelationSource, Relations};
use crate::store::Store;

/// The settings of a [`PermDock`].
#[must_use]
pub struct Builder<V> {
    shared: Shared,
    sinks: Vec<Box<dyn DecisionSink>>,
    policy: PhantomData<fn() -> V>,
}

impl<V: Policy> PermDock<V> {
    /// A handle on `store`, with default settings. With stored relations, use the builder.
    pub fn new(store: impl Store) -> Self {
        const {
            assert!(
                !reads_relations::<V>(),
                "this policy reads stored relations; write `PermDock::builder().relations(source)…build()`"
            );
        }
        Self::builder().store(store).finish()
    }

    /// For other settings, or for a policy without approvals or quotas, which needs no store.
    pub fn builder() -> Builder<V> {
        let ledger = Ledger {
            store: None,
            clock: Box::new(Timestamp::now),
            deadline: Duration::from_secs(5),
        };
        let shared = Shared {
            ledger,
            relations: Relations::of::<V>(),
            sinks: Vec::new(),
            max_pending: 100,
            body_limit: 2 * 1024 * 1024,
            challenge: "Bearer".to_owned(),
            trusted_origins: Vec::new(),
        };
        Builder { shared, sinks: Vec::new(), policy: PhantomData }
    }
}

impl<V: Policy> Builder<V> {
    /// Where requests are kept. There is no default.
    pub fn store(mut self, store: impl Store) -> Self {
        self.shared.ledger.store = Some(Box::new(store));
        self
    }

    /// Where stored relations are read from.
    pub fn relations(mut self, source: impl RelationSource) -> Self {
        self.shared.relations.source = Some(Box::new(source));
        self
    }

    /// How many links and groups a relation may pass through. The default is 32.
    pub fn relation_depth(mut self, steps: u32) -> Self {
        self.shared.relations.max_depth = steps;
        self
    }

    /// Adds a receiver of decision events, such as [`TracingSink`](crate::TracingSink).
    pub fn sink(mut self, sink: impl DecisionSink) -> Self {
        self.sinks.push(Box::new(sink));
        self
    }

    /// How long authentication, a loader, the store or one search of relations may take to answer. The default is 5 seconds.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.shared.ledger.deadline = deadline;
        self
    }

    /// How many requests one principal may have pending. The default is 100.
    pub fn max_pending(mut self, requests: u32) -> Self {
        self.shared.max_pending = requests;
        self
    }

    /// Replaces the system clock, for tests.
    pub fn clock(mut self, now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        self.shared.ledger.clock = Box::new(now);
        self
    }

    /// The largest request body that the adapters read, in bytes. The default is 2 MiB.
    pub fn body_limit(mut self, bytes: usize) -> Self {
        self.shared.body_limit = bytes;
        self
    }

    /// The `WWW-Authenticate` header of a 401. The default is `Bearer`.
    pub fn challenge(mut self, challenge: impl Into<String>) -> Self {
        self.shared.challenge = challenge.into();
        self
    }

    /// Lets pages from another origin, such as `https://app.example.com`, cast verdicts.
    pub fn trust_origin(mut self, origin: impl Into<String>) -> Self {
        self.shared.trusted_origins.push(origin.into());
        self
    }

    /// Fails if the policy needs a store or a relation source that was not given, or if a setting
    /// cannot work.
    pub fn build(mut self) -> Result<PermDock<V>, ConfigError> {
        let Shared { ledger, max_pending, challenge, trusted_origins, .. } = &self.shared;
        let asking = permissions::<V>().find(|(_, tables)| {
            let has = Features::of(*tables);
            has.approvals || has.quotas
        });
        let is_origin = |origin: &String| {
            origin
                .split_once("://")
                .is_some_and(|(_, host)| !host.is_empty() && !host.contains('/'))
        };
        let flaw = if let (Some((permission, _)), None) = (asking, &ledger.store) {
            return Err(ConfigError::NoStore(permission));
        } else if const { reads_relations::<V>() } && self.shared.relations.source.is_none() {
            "the policy reads stored relations, so PermDock needs their source: call `.relations(…)` on its builder"
        } else if ledger.deadline.is_zero() {
            "the `deadline` must be longer than zero"
        } else if *max_pending == 0 {
            "`max_pending` must be at least 1"
        } else if challenge.is_empty()
            || !challenge.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        {
            "the `challenge` must be printable ASCII, such as `Bearer realm=\"api\"`"
        } else if !trusted_origins.iter().all(is_origin) {
            "a trusted origin is a scheme and a host with no path, such as `https://app.example.com`"
        } else {
            for mut sink in self.sinks.drain(..) {
                self.shared.sinks.push(Queue::start(move |event| sink.record(event))?);
            }
            return Ok(self.finish());
        };
        Err(ConfigError::Setting(flaw))
    }

    fn finish(self) -> PermDock<V> {
        PermDock { shared: Arc::new(self.shared), window: V::WINDOW, policy: PhantomData }
    }
}
