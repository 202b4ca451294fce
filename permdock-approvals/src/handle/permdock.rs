//! The handle's state.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use permdock_core::Policy;
use tokio::sync::watch;

use super::auditors::Auditors;
use super::ledger::Ledger;
use super::rule_source::ApprovalRuleSource;
use crate::events::Queue;
use crate::http_settings::HttpSettings;
use crate::relations::Relations;
use crate::store::Store;

/// Enforces the policy `V`, which is the `All` that `define_permissions!` generated.
///
/// Only the handle asks, spends and records. Build one at start-up and clone it; clones are cheap.
/// Its methods run on a Tokio runtime that has timers enabled. So does its upkeep, which starts when
/// it is built, or outside a runtime when it first uses its store.
pub struct PermDock<V: Policy> {
    pub(crate) shared: Arc<Shared>,
    /// The longest that a new request stays open, in seconds.
    pub(crate) window: u32,
    pub(super) auditors: Option<Auditors<V>>,
}

pub(crate) struct Shared {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) relations: Relations,
    pub(crate) sinks: Vec<Queue>,
    pub(super) approval_rules: Option<Box<dyn ApprovalRuleSource>>,
    pub(super) always_distinct: bool,
    pub(crate) max_pending: u32,
    /// The most bytes that one request may show.
    pub(crate) max_shown: usize,
    /// Has a receiver for each call that is running on a spent approval.
    pub(crate) running: watch::Sender<()>,
    pub(crate) http: HttpSettings,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.ledger.upkeep.end();
    }
}

impl<V: Policy> PermDock<V> {
    /// A handle whose new requests stay open for at most `window`, counted in whole seconds.
    ///
    /// It can only shorten the policy's `approval_window` and a rule's `ttl`. Keep the result, or
    /// use it for one call.
    #[must_use]
    pub fn with_window(&self, window: Duration) -> Self {
        let seconds = u32::try_from(window.as_secs()).unwrap_or(u32::MAX).max(1);
        Self { window: self.window.min(seconds), ..self.clone() }
    }

    /// On this handle's clock.
    #[doc(hidden)]
    pub fn now(&self) -> jiff::Timestamp {
        self.shared.ledger.now()
    }

    /// The store, if it is an `S`.
    #[doc(hidden)]
    pub fn store_as<S: Store>(&self) -> Option<&S> {
        (self.shared.ledger.store.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl<V: Policy> Clone for PermDock<V> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), ..*self }
    }
}

impl<V: Policy> fmt::Debug for PermDock<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PermDock").finish_non_exhaustive()
    }
}
