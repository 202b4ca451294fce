//! Builds the handle, and refuses settings that cannot work.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use permdock_core::engine::{
    Features, OnCollection, has_elevated_access, permissions, reads_approval_rules, reads_relations,
};
use permdock_core::{NeedsNoFacts, Permission, Policy};

use super::ask::MAX_SHOWN;
use super::auditors::{Auditors, holders_of};
use super::ledger::Ledger;
use super::permdock::{PermDock, Shared};
use super::rule_source::ApprovalRuleSource;
use crate::error::ConfigError;
use crate::events::{DecisionSink, Notifier, Queue, start_notifier};
use crate::http_settings::HttpSettings;
use crate::relations::{RelationSource, Relations};
use crate::store::Store;

/// The settings of a [`PermDock`].
#[must_use]
pub struct Builder<V: Policy> {
    pub(crate) shared: Shared,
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
            ledger: Ledger::default(),
            relations: Relations::of::<V>(),
            sinks: Vec::new(),
            approval_rules: None,
            always_distinct: false,
            max_pending: 100,
            max_shown: MAX_SHOWN,
            running: tokio::sync::watch::Sender::new(()),
            http: HttpSettings::default(),
        };
        Builder { shared, sinks: Vec::new(), notifiers: Vec::new(), auditors: None }
    }
}

impl<V: Policy> Builder<V> {
    /// Where requests are kept. There is no default.
    pub fn store(mut self, store: impl Store) -> Self {
        self.shared.ledger.store = Some(Arc::new(store));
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

    /// Adds a receiver of the events in a request's life.
    pub fn notifier(mut self, notifier: impl Notifier) -> Self {
        self.notifiers.push(Box::new(notifier));
        self
    }

    /// Where the approver routes are mounted, such as `https://app.example.com/approvals`. Events
    /// and problems then link to their request in the inbox.
    pub fn inbox_url(mut self, url: impl Into<String>) -> Self {
        self.shared.ledger.inbox_url = Some(url.into().trim_end_matches('/').to_owned());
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

    /// Signs the head of each evidence chain, and [receipts](PermDock::receipt). Give every
    /// instance a key, or a chain's head is unsigned after it writes.
    #[cfg(feature = "signing")]
    pub fn signing_key(mut self, key: crate::evidence::SigningKey) -> Self {
        self.shared.ledger.signer = Some(Box::new(move |kind, claims| key.sign(kind, claims)));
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

    /// Fails if the policy needs a store or a relation source that was not given, or if a setting
    /// cannot work.
    pub fn build(mut self) -> Result<PermDock<V>, ConfigError> {
        let Shared { ledger, max_pending, http, .. } = &self.shared;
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
        } else if ledger
            .inbox_url
            .as_ref()
            .is_some_and(|url| !url.contains("://") || url.contains(['?', '#', ' ']))
        {
            "the `inbox_url` is absolute and has no query, such as `https://app.example.com/approvals`"
        } else if ledger.deadline.is_zero() {
            "the `deadline` must be longer than zero"
        } else if *max_pending == 0 {
            "`max_pending` must be at least 1"
        } else if let Some(flaw) = http.flaw() {
            flaw
        } else {
            self.shared.relations.check_source::<V>()?;
            for mut sink in self.sinks.drain(..) {
                self.shared.sinks.push(Queue::start(move |event| sink.record(event))?);
            }
            self.shared.ledger.notifiers =
                self.notifiers.drain(..).map(start_notifier).collect::<Result<_, _>>()?;
            return Ok(self.finish());
        };
        Err(ConfigError::Setting(flaw))
    }

    fn finish(self) -> PermDock<V> {
        PermDock { shared: Arc::new(self.shared), window: V::WINDOW, auditors: self.auditors }
    }
}
