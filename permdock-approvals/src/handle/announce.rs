//! Turns the end of an enforced call into an event.

use std::sync::Arc;

use permdock_core::__private::{Call, Evaluation};
use permdock_core::{Permission, Token};

use super::clearance::Clearance;
use super::permdock::Shared;
use crate::events::{DecisionEvent, Outcome};
use crate::refusal::Refusal;
use crate::request::ResourceRef;

impl Shared {
    /// `bound` is the token if the call needed approval.
    pub(super) fn announce<P: Permission>(
        &self,
        call: Call<'_, P>,
        result: Result<&Clearance, &Refusal>,
        bound: Option<Token>,
        adapter: &'static str,
    ) {
        if self.sinks.is_empty() {
            return;
        }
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
            permission: P::KEY,
            resource: ResourceRef {
                kind: P::RESOURCE.to_owned(),
                id: call.place().row.map(|(_, id)| id.to_string()),
            },
            rule: Evaluation::of(call).deciding_rule(),
            principal: call.subject.identity(),
            actor: call.subject.actor().cloned(),
            token: bound
                .or_else(|| (outcome == Outcome::Granted).then(|| Evaluation::of(call).token())),
            request,
            denials,
            obligations: result
                .map(|clearance| clearance.obligations().to_vec())
                .unwrap_or_default(),
            unknown_roles: call.subject.unknown_roles(),
            adapter,
        });
        self.sinks.iter().for_each(|sink| sink.send(&event));
    }
}
