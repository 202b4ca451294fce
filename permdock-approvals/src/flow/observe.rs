//! Decides a call beside an app's own checks, and refuses, asks and spends nothing.

use std::sync::{Arc, OnceLock};

use permdock_core::engine::{AnyPart, Loaded, Outcome as Decided, Sent, features, has_row};
use permdock_core::{Permission, Policy, Subject};

use super::decide::Known;
use super::gather::unit;
use super::loader::Loader;
use crate::deadline::within;
use crate::events::{DecisionEvent, DecisionSink, Observation, Outcome, TracingSink};
use crate::handle::{PermDock, Refusal, Shared};
use crate::telemetry;

/// Lets an `#[observe]` handler say what the app's own checks made of the call.
///
/// Without it, a 2xx answer counts as allowed, a 401, 403 or 404 as refused, and any other as unknown.
#[derive(Clone, Debug, Default)]
pub struct Observed(Arc<OnceLock<bool>>);

impl Observed {
    /// Says whether the old code lets the call through, and returns that. Only the first call counts.
    pub fn old_code_allows(&self, allows: bool) -> bool {
        _ = self.0.set(allows);
        allows
    }
}

/// A decision that is recorded when this is dropped, with the old code's verdict if there is one.
pub struct Watching {
    shared: Arc<Shared>,
    event: Option<DecisionEvent>,
    /// The permission, if its loader found no row.
    rowless: Option<&'static str>,
    /// For the handler.
    pub observed: Observed,
}

impl<V: Policy> PermDock<V> {
    /// The event that enforcing the call would give. `sent` is its input in canonical form.
    pub(crate) async fn observe<P: Permission<Policy = V>>(
        &self,
        subject: &Subject<V>,
        loader: Option<Loader<Loaded<P>>>,
        (input, sent): (Option<P::Input>, Option<Vec<u8>>),
        adapter: &'static str,
    ) -> Result<DecisionEvent, Refusal> {
        let row = match loader {
            Some(loader) => {
                within(self.shared.ledger.deadline, "the row loader", loader.load()).await?
            }
            None => unit().filter(|_| !has_row::<P>()),
        };
        let (row, input) = (row.ok_or(Refusal::NotFound)?, input.or_else(unit));
        let mut known = Known::default();
        known.facts.sent =
            sent.as_deref().filter(|_| const { features::<P>().fields }).map(Sent::of);
        let evaluation =
            self.evaluate(self.call_on::<P>(subject, &row, input.as_ref()), &mut known).await?;
        let (outcome, denials) = match evaluation.outcome {
            Decided::Granted => (Outcome::Granted, Vec::new()),
            Decided::ApprovalRequired => (Outcome::ApprovalRequired, Vec::new()),
            Decided::Denied => (Outcome::Denied, evaluation.denials()),
        };
        let event = self.shared.event(
            subject,
            &evaluation.part(),
            evaluation.deciding_rule(),
            None,
            adapter,
        );
        Ok(DecisionEvent { outcome, denials, ..event })
    }
}

impl Watching {
    pub(crate) fn new(
        shared: &Arc<Shared>,
        permission: &'static str,
        decided: Result<DecisionEvent, Refusal>,
    ) -> Self {
        match &decided {
            Ok(_) | Err(Refusal::NotFound) => {}
            Err(cause) => {
                telemetry::observation(permission, "undecided");
                tracing::warn!(permission, cause = ?cause.to_string(), "PermDock could not decide an observed call");
            }
        }
        let rowless = matches!(decided, Err(Refusal::NotFound)).then_some(permission);
        Self {
            shared: Arc::clone(shared),
            rowless,
            event: decided.ok(),
            observed: Observed::default(),
        }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let old_code_allowed = self.observed.0.get().copied();
        // Enforcing would answer 404 to a call that works today, as after a mistake in a loader.
        if let (Some(permission), Some(true)) = (self.rowless, old_code_allowed) {
            telemetry::observation(permission, "disagrees");
            tracing::warn!(
                permission,
                old_code_agrees = false,
                "PermDock found no row for an observed call"
            );
        }
        let Some(mut event) = self.event.take() else { return };
        let agrees = old_code_allowed.map(|allowed| allowed == (event.outcome == Outcome::Granted));
        event.observed = Some(Observation { old_code_allowed, agrees });
        let agreement =
            agrees.map_or("unknown", |agrees| if agrees { "agrees" } else { "disagrees" });
        telemetry::observation(event.permission, agreement);
        match self.shared.is_logged() {
            true => self.shared.publish(event),
            // An observation that nobody can read would be pointless.
            false => _ = TracingSink.record(&event),
        }
    }
}
