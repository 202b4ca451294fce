//! Turns the end of an enforced call into an event.

use std::sync::Arc;

use permdock_core::engine::Evaluation;
use permdock_core::{Permission, Token};

use super::clearance::Clearance;
use crate::events::{DecisionEvent, Outcome};
use crate::handle::{Refusal, Shared};
use crate::request::ResourceRef;

impl Shared {
    /// The event of this call as if it were granted, unless no sink would receive it.
    pub(super) fn event<P: Permission>(
        &self,
        evaluation: &Evaluation<'_, P>,
        token: Option<Token>,
        adapter: &'static str,
    ) -> Option<DecisionEvent> {
        let call = evaluation.call;
        (!self.sinks.is_empty()).then(|| DecisionEvent {
            at: self.ledger.now(),
            outcome: Outcome::Granted,
            permission: P::KEY,
            // An input may name any text as its tenant, and events wait in memory.
            tenant: call.concerned_tenant().map(|tenant| format!("{tenant:.200}")),
            resource: ResourceRef {
                kind: P::RESOURCE.to_owned(),
                id: call.place().row.map(|(_, id)| id.to_string()),
            },
            rule: evaluation.deciding_rule(),
            principal: call.subject.identity(),
            actor: call.subject.actor().cloned(),
            token,
            request: None,
            denials: Vec::new(),
            obligations: Vec::new(),
            unknown_roles: call.subject.unknown_roles(),
            adapter,
        })
    }

    /// Completes `event` with how its call ended.
    pub(super) fn announce(&self, event: DecisionEvent, result: Result<&Clearance, &Refusal>) {
        let (outcome, request, denials) = match result {
            Ok(clearance) => (Outcome::Granted, clearance.request, Vec::new()),
            Err(Refusal::Denied(denied)) => {
                (Outcome::Denied, denied.request, denied.denials.clone())
            }
            Err(Refusal::ApprovalRequired(request)) => {
                (Outcome::ApprovalRequired, Some(request.id), Vec::new())
            }
            Err(Refusal::TooManyPending) => (Outcome::ApprovalRequired, None, Vec::new()),
            // An outage is not a decision.
            Err(_) => return,
        };
        let event = Arc::new(DecisionEvent {
            at: self.ledger.now(),
            outcome,
            request,
            denials,
            obligations: result
                .map(|clearance| clearance.obligations().to_vec())
                .unwrap_or_default(),
            ..event
        });
        self.sinks.iter().for_each(|sink| sink.send(&event));
    }
}
