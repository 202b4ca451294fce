//! Builds the handle, and refuses settings that cannot work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use permdock_core::engine::{
    Features, OnCollection, has_elevated_access, permissions, reads_approval_rules, reads_relations,
};
use permdock_core::{NeedsNoFacts, Permission, Policy};

use super::ask::MAX_SHOWN;
use super::auditors::{Auditors, holders_of};
use super::ledger::{Ledger, TENANT_IN_URL};
use super::permdock::{PermDock, Shared};
use super::rule_source::ApprovalRuleSource;
use super::upkeep::Courier;
use crate::error::{BoxError, ConfigError};
use crate::events::{DecisionEvent, DecisionSink, Notifier, Queue, runtime};
#[cfg(feature = "signing")]
use crate::evidence::{PublicKey, SigningKey};
use crate::http_settings::HttpSettings;
use crate::relations::{RelationSource, Relations};
use crate::store::Store;

/// The settings of a [`PermDock`].
#[must_use]
pub struct Builder<V: Policy> {
    /// Its ledger is a placeholder for the next field.
    pub(crate) shared: Shared,
    ledger: Ledger,
    #[cfg(feature = "signing")]
    keys: (Option<SigningKey>, Vec<PublicKey>),
    sinks: Vec<Box<dyn DecisionSink>>,
    notifiers: Vec<Box<dyn Notifier>>,
    auditors: Option<Auditors<V>>,
}

impl<V: Policy> PermDock<V> {
    /// A handle on `store`, with default settings. With stored relations or tenants' approval
    /// rules, use the builder.
    pub fn new(store: impl Store) -> Self {
        const {
            assert!(
                !reads_relations::<V>(),
                "this policy reads stored relations; write `PermDock::builder().relations(source)…build()`"
            );
            assert!(
                !reads_approval_rules::<V>(),
                "this policy has `#[tenant_rules]`; write `PermDock::builder().approval_rules(source)…build()`"
            );
        }
        Self::builder().store(store).finish()
    }

    /// For other settings, or for a policy without approvals or quotas, which needs no store.
    pub fn builder() -> Builder<V> {
        let shared = Shared {
            ledger: Arc::default(),
            relations: Relations::of::<V>(),
            sinks: Vec::new(),
            approval_rules: None,
            always_distinct: false,
            max_pending: 100,
            max_shown: MAX_SHOWN,
            running: tokio::sync::watch::Sender::new(()),
            http: HttpSettings::default(),
        };
        Builder {
            shared,
            ledger: Ledger::default(),
            #[cfg(feature = "signing")]
            keys: Default::default(),
            sinks: Vec::new(),
            notifiers: Vec::new(),
            auditors: None,
        }
    }
}

impl<V: Policy> Builder<V> {
    /// Where requests are kept. There is no default.
    pub fn store(mut self, store: impl Store) -> Self {
        self.ledger.store = Some(Arc::new(store));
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

    /// Adds a receiver of decision events that awaits, such as one that inserts them through the
    /// app's pool. It gets one event at a time, as any [sink](DecisionSink) does.
    pub fn async_sink(
        self,
        mut record: impl AsyncFnMut(&DecisionEvent) -> Result<(), BoxError> + Send + 'static,
    ) -> Self {
        self.sink(move |event: &DecisionEvent| runtime()?.block_on(record(event)))
    }

    /// Adds a receiver of the events in a request's life.
    pub fn notifier(mut self, notifier: impl Notifier) -> Self {
        self.notifiers.push(Box::new(notifier));
        self
    }

    /// Where the approver routes are mounted, such as `https://app.example.com/approvals`. Events
    /// and problems then link to their request in the inbox. `{tenant}` in it stands for the request's
    /// tenant.
    pub fn inbox_url(mut self, url: impl Into<String>) -> Self {
        self.ledger.inbox_url = Some(url.into().trim_end_matches('/').to_owned());
        self
    }

    /// Where the approval rules that tenants set are read from.
    pub fn approval_rules(mut self, source: impl ApprovalRuleSource) -> Self {
        self.shared.approval_rules = Some(Box::new(source));
        self
    }

    /// Never lets a principal answer their own request, even where a rule says `distinct(false)`.
    pub fn require_distinct_approver(mut self) -> Self {
        self.shared.always_distinct = true;
        self
    }

    /// Opens a tenant's history to its members who are granted this collection action outright.
    pub fn auditors<P: Permission<Policy = V, Shape = OnCollection, Input = ()> + NeedsNoFacts>(
        mut self,
        _permission: P,
    ) -> Self {
        self.auditors = Some(holders_of::<P>);
        self
    }

    /// Signs each request, its evidence and its [receipts](PermDock::receipt). A verdict that no
    /// holder of the key recorded then never runs. Give every instance the key.
    #[cfg(feature = "signing")]
    pub fn signing_key(mut self, key: SigningKey) -> Self {
        self.keys.0 = Some(key);
        self
    }

    /// Also accepts what another key signed, so that changing the signing key ends no approval.
    #[cfg(feature = "signing")]
    pub fn accept_key(mut self, key: PublicKey) -> Self {
        self.keys.1.push(key);
        self
    }

    /// Erases the shown values, the address and the notes of a request this long after it has
    /// ended. Its evidence still verifies. By default nothing is erased.
    pub fn retention(mut self, kept: Duration) -> Self {
        self.ledger.upkeep.retention = Some(kept);
        self
    }

    /// How long authentication, a loader, the store or one search of relations may take to answer. The default is 5 seconds.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.ledger.deadline = deadline;
        self
    }

    /// How many requests one principal may have pending. The default is 100.
    pub fn max_pending(mut self, requests: u32) -> Self {
        self.shared.max_pending = requests;
        self
    }

    /// Replaces the system clock, for tests.
    pub fn clock(mut self, now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        self.ledger.clock = Box::new(now);
        self.ledger.upkeep.own_clock_since = Some(Instant::now());
        self
    }

    /// Fails if the policy needs a store or a relation source that was not given, or if a setting
    /// cannot work.
    pub fn build(mut self) -> Result<PermDock<V>, ConfigError> {
        #[cfg(feature = "signing")]
        match std::mem::take(&mut self.keys) {
            (Some(key), others) => self.ledger.keys = Some(key.on_ring_with(others)),
            (None, others) if others.is_empty() => {}
            (None, _) => {
                return Err(ConfigError::Setting("`accept_key` needs a `signing_key` too"));
            }
        }
        let (ledger, Shared { max_pending, http, .. }) = (&self.ledger, &self.shared);
        let asking = permissions::<V>().find(|(_, tables)| {
            let has = Features::of(*tables);
            has.approvals || has.quotas
        });
        let flaw = if let (Some((permission, _)), None) = (asking, &ledger.store) {
            return Err(ConfigError::NoStore(permission));
        } else if ledger.store.is_none() && has_elevated_access::<V>() {
            "the policy has `break_glass`, `#[activates]` or `#[support]`, whose use is recorded in the evidence, so PermDock needs a store: call `.store(…)` on its builder"
        } else if const { reads_relations::<V>() } && self.shared.relations.source.is_none() {
            "the policy reads stored relations, so PermDock needs their source: call `.relations(…)` on its builder"
        } else if const { reads_approval_rules::<V>() }
            && (self.shared.approval_rules.is_none() || ledger.store.is_none())
        {
            "the policy has `#[tenant_rules]`, so PermDock needs their source and a store: call `.approval_rules(…)` and `.store(…)` on its builder"
        } else if ledger.inbox_url.as_ref().is_some_and(|url| {
            !url.contains("://") || url.replace(TENANT_IN_URL, "").contains(['?', '#', ' ', '{'])
        }) {
            "the `inbox_url` is absolute, and has no query and no placeholder but `{tenant}`, such as `https://app.example.com/approvals`"
        } else if ledger.deadline.is_zero() {
            "the `deadline` must be longer than zero"
        } else if *max_pending == 0 {
            "`max_pending` must be at least 1"
        } else if let Some(flaw) = http.flaw() {
            flaw
        } else {
            self.shared.relations.check_source::<V>()?;
            self.shared.sinks = self.sinks.drain(..).map(Queue::start).collect::<Result<_, _>>()?;
            self.hire_couriers()?;
            return Ok(self.finish());
        };
        Err(ConfigError::Setting(flaw))
    }

    fn hire_couriers(&mut self) -> Result<(), ConfigError> {
        let upkeep = &mut self.ledger.upkeep;
        // Without a store there are no requests to tell of.
        for notifier in self.notifiers.drain(..).filter(|_| self.ledger.store.is_some()) {
            // Each of two that have one name must get every event, so they go by their order.
            let own = notifier.name();
            let mut names =
                [own.clone()].into_iter().chain((2..).map(|nth| format!("{own} #{nth}")));
            let name = names.find(|name| !upkeep.notifier_names.contains(name)).unwrap_or_default();
            upkeep.notifier_names.push(name.clone());
            upkeep.couriers.push(Courier::new(name, notifier, runtime()?));
        }
        Ok(())
    }

    fn finish(self) -> PermDock<V> {
        PermDock {
            shared: started(self.shared, self.ledger),
            window: V::WINDOW,
            auditors: self.auditors,
        }
    }
}

fn started(mut shared: Shared, mut ledger: Ledger) -> Arc<Shared> {
    ledger.store.iter().for_each(|store| store.set_deadline(ledger.deadline));
    shared.ledger = Arc::new_cyclic(|own| {
        ledger.upkeep.ledger = own.clone();
        ledger
    });
    shared.ledger.upkeep.keep_running();
    Arc::new(shared)
}
