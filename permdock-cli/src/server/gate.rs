//! The gate route: ask, wait and resume.

use std::fmt;
use std::time::Instant;

use permdock_agents::ToolCall;
use permdock_agents::wire::{GateOutcome, GateRequest};
use permdock_approvals::http::ReceivedProblem;
use permdock_approvals::{RequestId, Status};
use permdock_core::{ApprovalFailure, Token};
use serde_json::{Value, json};

use super::client::Client;
use super::error::{CallError, explain};
use super::requests::ending;
use crate::escape::inert;

/// The body of a call. All of it is bound into the token, so a retry must send the same.
pub(crate) struct GateCall(GateRequest);

impl GateCall {
    pub(crate) fn new(call: &ToolCall, workspace: &str) -> Self {
        Self(GateRequest {
            tool: call.tool.clone(),
            input: call.input.clone(),
            workspace: Some(workspace.to_owned()),
            ..GateRequest::default()
        })
    }

    pub(crate) fn on(self, resource: Option<&str>) -> Self {
        Self(GateRequest { resource: resource.map(str::to_owned), ..self.0 })
    }

    /// Has the server ask even where its own rules would allow, and tell approvers why.
    pub(crate) fn asking(self, reason: &str) -> Self {
        Self(GateRequest { ask: true, reason: Some(reason.to_owned()), ..self.0 })
    }
}

pub(crate) enum Verdict {
    Granted,
    Held(Ticket),
    Refused(Refusal),
}

/// A request that is pending, or approved and unused.
pub(crate) struct Ticket {
    pub(crate) id: RequestId,
    pub(crate) token: Token,
    pub(crate) is_approved: bool,
    link: Option<String>,
    /// Why the wait or the resume failed, if one did.
    outage: Option<String>,
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_approved { "approved" } else { "pending" };
        match &self.outage {
            Some(outage) => write!(f, "request {} was last seen {state}, and {outage}", self.id)?,
            None => write!(f, "request {} is {state}", self.id)?,
        }
        self.link.iter().try_for_each(|link| write!(f, " ({})", inert(link)))
    }
}

pub(crate) struct Refusal {
    pub(crate) reason: String,
    /// The request that stands in the way until it expires or is repeated.
    pub(crate) spent: Option<Spent>,
}

#[derive(Clone, Copy)]
pub(crate) enum Spent {
    Used(RequestId),
    Rejected(RequestId),
}

impl Client {
    /// Records a request, if the call needs one and has none.
    pub(crate) fn ask(&self, call: &GateCall) -> Result<Verdict, CallError> {
        self.gate(call, None)
    }

    /// Asks anew for a call whose request is spent.
    pub(crate) fn ask_again(&self, call: &GateCall, spent: Spent) -> Result<Verdict, CallError> {
        let (Spent::Used(id) | Spent::Rejected(id)) = spent;
        match self.repeat(id) {
            Ok(_) => {}
            // Another process has just repeated it, and the gate will name that request.
            Err(CallError::Refused(problem)) if problem.status == 409 => {}
            Err(error) => return Err(error),
        }
        self.ask(call)
    }

    /// Waits for the verdict, and spends an approval. An outage leaves the call held.
    pub(crate) fn hold(
        &self,
        call: &GateCall,
        mut ticket: Ticket,
        until: Instant,
    ) -> Result<Verdict, CallError> {
        match self.settle(call, &mut ticket, until) {
            Ok(Some(verdict)) => Ok(verdict),
            Ok(None) => Ok(Verdict::Held(ticket)),
            Err(outage @ CallError::Unavailable(_)) => {
                Ok(Verdict::Held(Ticket { outage: Some(outage.to_string()), ..ticket }))
            }
            Err(error) => Err(error),
        }
    }

    fn settle(
        &self,
        call: &GateCall,
        ticket: &mut Ticket,
        until: Instant,
    ) -> Result<Option<Verdict>, CallError> {
        if !ticket.is_approved {
            let request = self.wait(ticket.id, until)?.request;
            match request.status {
                Status::Pending => return Ok(None),
                Status::Approved => ticket.is_approved = true,
                status => {
                    let spent = (status == Status::Rejected).then_some(Spent::Rejected(ticket.id));
                    return Ok(Some(Verdict::Refused(Refusal { reason: ending(&request), spent })));
                }
            }
        }
        // Only the gate grants: it decides again, and lets one caller spend the approval.
        self.gate(call, Some(ticket.token)).map(Some)
    }

    /// What the server would answer, and why. Nothing is asked or spent.
    pub(crate) fn observe(&self, call: &GateCall) -> Result<String, CallError> {
        let body = json!(GateRequest { observe: true, ..call.0.clone() });
        match self.post::<Value>("/gate", &body, None, 200).map(|answer| GateOutcome::read(&answer))
        {
            Ok(Some(GateOutcome::Observed { would, reason })) => {
                let reason = if reason.is_empty() { "?" } else { &reason };
                Ok(inert(&format!("{}: {reason}", would.as_deref().unwrap_or("?"))))
            }
            Ok(_) => Err(CallError::Foreign("it did not observe".to_owned())),
            Err(CallError::Refused(problem)) if problem.status == 403 => {
                Ok(format!("deny: {}", explain(&problem)))
            }
            Err(error) => Err(error),
        }
    }

    fn gate(&self, call: &GateCall, token: Option<Token>) -> Result<Verdict, CallError> {
        let answer = self.post::<Value>("/gate", &json!(call.0), token, 200);
        match answer.map(|answer| GateOutcome::read(&answer)) {
            Ok(Some(GateOutcome::Granted { .. })) => Ok(Verdict::Granted),
            Ok(_) => Err(CallError::Foreign("it neither grants nor refuses".to_owned())),
            Err(CallError::Refused(problem)) if problem.status < 500 => Ok(self.verdict(&problem)),
            Err(error) => Err(error),
        }
    }

    fn verdict(&self, problem: &ReceivedProblem) -> Verdict {
        let refusal = |reason, spent| Verdict::Refused(Refusal { reason, spent });
        let Some(approval) = &problem.approval else {
            return refusal(explain(problem), None);
        };
        let id = approval.id;
        if let Some(token) = problem.token {
            let is_approved = approval.status == Some(Status::Approved);
            Verdict::Held(Ticket {
                id,
                token,
                is_approved,
                link: approval.at.clone(),
                outage: None,
            })
        } else if problem.is_denied_with(ApprovalFailure::Consumed) {
            refusal(format!("this has already run, under request {id}"), Some(Spent::Used(id)))
        } else if problem.is_denied_with(ApprovalFailure::Rejected) {
            // The problem does not carry the approver's note.
            let reason = self.request(id).map(|fetched| ending(&fetched.request));
            refusal(reason.unwrap_or_else(|_| explain(problem)), Some(Spent::Rejected(id)))
        } else {
            refusal(explain(problem), None)
        }
    }
}
