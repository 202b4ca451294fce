//! Turns the end of an enforced call into an event.

use std::sync::Arc;

use permdock_core::engine::Part;
use permdock_core::{Policy, RuleRef, Subject, Token};

use super::clearance::Clearance;
use crate::events::{DecisionEvent, Outcome};
use crate::handle::{Refusal, Shared};
use crate::request::ResourceRef;
use crate::telemetry;

impl Shared {
    /// The event of this check as if it were granted.
    pub(super) fn event<V: Policy>(
        &self,
        subject: &Subject<V>,
        part: &Part,
        rule: Option<RuleRef>,
        token: Option<Token>,
        adapter: &'static str,
    ) -> DecisionEvent {
        DecisionEvent {
            at: self.ledger.now(),
            outcome: Outcome::Granted,
            permission: part.permission,
            // An input may name any text as its tenant, and events wait in memory.
            tenant: part.tenant.as_ref().map(|tenant| format!("{tenant:.200}")),
            resource: ResourceRef::of(part),
            rule,
            principal: subject.identity(),
            actor: subject.actor().cloned(),
            token,
            request: None,
            denials: Vec::new(),
            obligations: Vec::new(),
            unknown_roles: subject.unknown_roles(),
            adapter,
            observed: None,
        }
    }

    pub(super) fn is_logged(&self) -> bool {
        !self.sinks.is_empty()
    }

    /// Counts how a check ended, and tells the sinks if it has an `event` for them.
    pub(super) fn announce(
        &self,
        permission: &'static str,
        event: Option<DecisionEvent>,
        result: Result<&Clearance, &Refusal>,
    ) {
        let (outcome, request) = match result {
            Ok(clearance) => (Outcome::Granted, clearance.request),
            Err(Refusal::Denied(denied)) => (Outcome::Denied, denied.request),
            Err(Refusal::ApprovalRequired(request)) => {
                (Outcome::ApprovalRequired, Some(request.id))
            }
            Err(Refusal::TooManyPending) => (Outcome::ApprovalRequired, None),
            // An outage is not a decision.
            Err(_) => return,
        };
        telemetry::decision(permission, outcome.as_str(), request.as_ref().map(|id| id as _));
        if let Some(event) = event {
            self.publish(DecisionEvent {
                at: self.ledger.now(),
                outcome,
                request,
                denials: result.err().map_or(&[][..], Refusal::denials).to_vec(),
                obligations: result.map_or(&[][..], Clearance::obligations).to_vec(),
                ..event
            });
        }
    }

    pub(super) fn publish(&self, event: DecisionEvent) {
        let event = Arc::new(event);
        self.sinks.iter().for_each(|sink| sink.send(&event));
    }
}
