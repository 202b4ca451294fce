//! Tells a client that its call needs approval, in the best way that it understands.

use std::sync::Arc;
use std::time::Duration;

use permdock_approvals::flow::{Commitment, authenticate};
use permdock_approvals::http::tool as flow;
use permdock_approvals::{Refusal, Request, RequestError, Status};
use permdock_core::Token;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, InputRequest, InputRequiredResult,
    ProtocolVersion,
};

use super::handler::{Context, ToolResult};
use super::permit::Refused;
use super::server::PermDockServer;
use super::tool::{Stopped, Tool};

/// Names our request among a result's `inputRequests`.
const ELICITATION: &str = "permdock-approval";

/// A client's reply to the inbox link that it was shown. It never grants anything: it only decides
/// whether the server waits for a verdict.
struct Echo {
    token: Token,
    accepted: bool,
}

impl Echo {
    /// Removes our state from a request. State that is not a token belongs to the tool, and is left
    /// there.
    fn take(request: &mut CallToolRequestParams) -> Option<Self> {
        let token = request.request_state.as_ref()?.parse().ok()?;
        request.request_state = None;
        let response = request.input_responses.take().and_then(|mut all| all.remove(ELICITATION));
        Some(Self { token, accepted: response.is_some_and(|it| it["action"] == "accept") })
    }
}

/// Calls a protected tool. If it needs approval, the client is sent the inbox link once. Its retry
/// gets a final result instead of the link again, since clients give up on a server that keeps
/// asking.
pub(super) async fn call<S: PermDockServer>(
    tool: &dyn Tool<S>,
    server: &Arc<S>,
    mut request: CallToolRequestParams,
    context: &Context,
    commitment: &Commitment,
    longest_wait: Duration,
) -> ToolResult {
    let echo = Echo::take(&mut request);
    let pending = match tool.call(server, &request, context, commitment).await {
        Err(Stopped::Pending(pending)) => pending,
        done => return answer(done),
    };
    match echo.filter(|echo| echo.token == pending.token) {
        Some(Echo { accepted: true, .. }) => {
            let verdict =
                context.ct.run_until_cancelled(verdict(&**server, context, &pending, longest_wait));
            answer(match verdict.await {
                // The call is decided afresh, since the caller and the row may have changed during
                // the wait.
                Some(Ok(true)) => tool.call(server, &request, context, commitment).await,
                Some(Ok(false)) | None => Err(Stopped::Pending(pending)),
                Some(Err(stopped)) => Err(stopped),
            })
        }
        Some(_) => answer(Err(Stopped::Pending(pending))),
        None => match pending.link().filter(|_| takes_links(context)) {
            Some(link) => Ok(elicitation(&pending, link).into()),
            None => answer(Err(Stopped::Pending(pending))),
        },
    }
}

/// Whether the approvers answered in time.
async fn verdict<S: PermDockServer>(
    server: &S,
    context: &Context,
    pending: &Request,
    longest: Duration,
) -> Result<bool, Stopped> {
    let subject =
        authenticate(server.permdock(), server.subject(context)).await.map_err(Refusal::from)?;
    let request = server.permdock().wait(&subject, pending.id, longest).await;
    match request.map_err(flow::request_error)?.status {
        Status::Pending => Ok(false),
        Status::Approved | Status::Rejected => Ok(true),
        // The ending is reported directly, because deciding the call again would open a new
        // request.
        ended => Err(flow::request_error(RequestError::Ended(ended)).into()),
    }
}

fn takes_links(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|client| client.elicitation);
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
        && elicitation.is_some_and(|modes| modes.supports_url())
}

fn elicitation(pending: &Request, link: &str) -> InputRequiredResult {
    let Request { permission, approvers, .. } = pending;
    let parameters = ElicitRequestParams::UrlElicitationParams {
        meta: None,
        message: format!("{permission} needs {approvers}, who can answer at this link."),
        url: link.to_owned(),
        elicitation_id: pending.id.to_string(),
    };
    let request = InputRequest::Elicitation(ElicitRequest::new(parameters));
    let requests = [(ELICITATION.to_owned(), request)];
    InputRequiredResult::new(Some(requests.into()), Some(pending.token.to_string()))
}

fn answer(outcome: Result<ToolResult, Stopped>) -> ToolResult {
    let problem = match outcome {
        Ok(answer) => return answer,
        Err(Stopped::Failed(error)) => return Err(error),
        Err(Stopped::Pending(request)) => flow::refusal(Refusal::ApprovalRequired(request)),
        Err(Stopped::Refused(problem)) => problem,
    };
    Refused::from(*problem).into_call_tool_result()
}
