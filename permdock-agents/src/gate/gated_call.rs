//! A tool call as the policy sees it.

use std::any::Any;

use permdock_approvals::flow::Arrival;
use serde::Serialize;

use super::ToolInput;
use super::judge::imposed;
use crate::rules::{Redacted, one_line};
use crate::{Answer, Ruling, ToolCall};

/// The input of a [`Gate`](crate::Gate)'s permission. An approval is bound to all of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GatedCall {
    /// The tool's name.
    pub tool: String,
    /// The whole call with its secrets redacted, as [`ToolCall::summary`] writes it.
    pub summary: String,
    /// The programs that a shell command runs.
    pub programs: Vec<String>,
    /// What the caller says that it acts on, such as `db:prod`.
    pub resource: Option<String>,
    /// The folder that the caller says it works in.
    pub workspace: String,
    /// The [`Thread`](crate::Thread) that it was made in, if any.
    pub thread: Option<String>,
    /// Whether the tool rules want a person's approval.
    pub asks: bool,
    /// Why they answered as they did.
    pub reason: String,
    /// The tool's whole input.
    #[serde(serialize_with = "ToolInput::as_sent")]
    pub arguments: ToolInput,
}

impl GatedCall {
    /// `claim` is the client's own reason for asking.
    pub(super) fn new(
        call: &ToolCall,
        workspace: String,
        ruling: &Ruling,
        claim: Option<&str>,
    ) -> Self {
        let mut shown = Redacted::of(call);
        let former_reason = reason(ruling, claim, |claim| format!("{claim:.200}"));
        Self {
            tool: call.tool.clone(),
            summary: call.summary_of(&shown),
            programs: call.programs(),
            resource: None,
            workspace,
            thread: None,
            asks: ruling.answer == Answer::Ask,
            reason: reason(ruling, claim, |claim| shown.remark(claim)),
            arguments: ToolInput { sent: call.input.clone(), shown, former_reason },
        }
    }

    /// Adds to `arrival` what the policy cannot work out: the tool rules' ruling, whether the call
    /// holds a secret, and how release 0.1 would have bound it.
    pub(super) fn describe(&self, ruling: &Ruling, arrival: &mut Arrival) {
        arrival.imposed = imposed(ruling);
        let envelope = arrival.envelope.get_or_insert_default();
        (envelope.is_gated, envelope.has_secret) = (true, self.arguments.shown.has_secret);
        arrival.former_input =
            Some(|call: &dyn Any| Some(Box::new(call.downcast_ref::<Self>()?.former())));
    }

    /// The same call as release 0.1 bound it.
    fn former(&self) -> Self {
        let call = ToolCall::new(&self.tool, self.arguments.sent.clone());
        let mut former = self.clone();
        former.summary = call.former_summary();
        former.programs = call.former_programs();
        former.reason.clone_from(&self.arguments.former_reason);
        former.arguments.shown.input = call.input;
        former
    }

    /// The start of the summary, for a log.
    pub(super) fn log_line(&self) -> String {
        one_line(&self.summary, 200)
    }
}

fn reason(ruling: &Ruling, claim: Option<&str>, show: impl FnOnce(&str) -> String) -> String {
    let own = ruling.reason.to_string();
    match claim.filter(|claim| *claim != own) {
        Some(claim) => format!("{own}; the client says: {}", show(claim)),
        None => own,
    }
}
