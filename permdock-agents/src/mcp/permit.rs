//! What a tool is handed, and what a refused caller gets.

use std::fmt;

use permdock_approvals::ConfigError;
use permdock_approvals::http::{Rendered, Responder, define_permit, misconfigured};
use permdock_core::{Permission, Problem};
use rmcp::ErrorData;
use rmcp::handler::server::common::FromContextPart;
use rmcp::handler::server::tool::{IntoCallToolResult, ToolCallContext};
use rmcp::model::{CallToolResponse, CallToolResult};
use serde_json::Value;

define_permit!();

/// A tool error whose structured content is Problem Details. Return it with `?`.
#[derive(Debug)]
pub struct Refused(pub(super) Box<Rendered>);

impl Refused {
    fn problem(&self) -> Value {
        let mut problem: Value = serde_json::from_slice(&self.0.reply.body).unwrap_or_default();
        if let Some(members) = problem.as_object_mut() {
            // `instance` is an HTTP request's path, and a tool call has none.
            members.remove("instance");
        }
        problem
    }

    /// The refusal as a JSON-RPC error, for where a tool result cannot be returned.
    pub(super) fn into_protocol_error(self) -> ErrorData {
        ErrorData::internal_error(self.to_string(), Some(self.problem()))
    }
}

/// Lets a tool's own failures take the same form.
impl From<Problem> for Refused {
    fn from(problem: Problem) -> Self {
        Self(Responder::default().refuse(Box::new(problem).into()))
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.problem()["detail"].as_str().unwrap_or_default())
    }
}

impl std::error::Error for Refused {}

impl IntoCallToolResult for Refused {
    fn into_call_tool_result(self) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::structured_error(self.problem()).into())
    }
}

/// `#[tool_router]` needs every parameter to be extractable. `protect` passes the permit itself,
/// so these are reached only where nothing has checked the call.
macro_rules! never_extracted {
    ($($permit:ident),*) => {$(
        impl<S, P: Permission> FromContextPart<ToolCallContext<'_, S>> for $permit<P> {
            fn from_context_part(context: &mut ToolCallContext<'_, S>) -> Result<Self, ErrorData> {
                let problem = misconfigured(ConfigError::Wiring(format!(
                    "the tool `{}` takes a permit for `{}`, but nothing gave it one; declare it \
                     with `.protect(…)`, and serve the `Protected` that the builder returns",
                    context.name(),
                    P::KEY,
                )));
                Err(Refused::from(*problem).into_protocol_error())
            }
        }
    )*};
}

never_extracted!(Permit, Unspent);
