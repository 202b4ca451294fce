//! Runs an MCP tool call through the same checks as an HTTP route.

use std::marker::PhantomData;
use std::sync::Arc;

use permdock_approvals::flow::{self, Address, Arrival, Commitment, Fetch, Loader, Source};
use permdock_approvals::http::{
    AnyPermit, DeserializeOwned, Loaded, Passed, Responder, invalid, tool,
};
use permdock_approvals::{Refusal, Request};
use permdock_core::engine::{has_input, has_row};
use permdock_core::{Permission, Problem, Subject};
use rmcp::ErrorData;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::schemars::JsonSchema;
use rmcp::schemars::generate::SchemaSettings;
use serde_json::Value;

use super::handler::{BoxFuture, Context, Handler, ToolResult};
use super::layout::{Layout, Needs};
use super::permit::Refused;
use super::row::Served;
use super::server::PermDockServer;

/// How rmcp's `Parameters` begins its error.
const BAD_PARAMETERS: &str = "failed to deserialize parameters: ";

/// Why a tool did not run.
pub enum Stopped {
    Pending(Box<Request>),
    Refused(Box<Problem>),
    /// One of its own extractors failed.
    Failed(ErrorData),
}

impl From<Box<Problem>> for Stopped {
    fn from(problem: Box<Problem>) -> Self {
        Self::Refused(problem)
    }
}

impl From<Refusal> for Stopped {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::ApprovalRequired(request) => Self::Pending(request),
            other => Self::Refused(tool::refusal(other)),
        }
    }
}

impl From<ErrorData> for Stopped {
    fn from(error: ErrorData) -> Self {
        match error.message.strip_prefix(BAD_PARAMETERS) {
            Some(cause) => Self::Refused(invalid("", cause)),
            None => Self::Failed(error),
        }
    }
}

/// A protected tool, whatever its permission.
pub trait Tool<S: PermDockServer>: Send + Sync {
    fn is_offered_to(&self, server: &S, subject: &Subject<S::Policy>) -> bool;

    fn call<'a>(
        &'a self,
        server: &'a Arc<S>,
        request: &'a CallToolRequestParams,
        context: &'a Context,
        commitment: &'a Commitment,
    ) -> BoxFuture<'a, Result<ToolResult, Stopped>>;
}

/// A permission of `S`'s policy whose row can be loaded, and whose input can be read and described.
pub trait ToolPermission<S: PermDockServer, State>: Permission<Policy = S::Policy> {
    /// The schemas of its id and its input.
    fn needs() -> Needs;

    /// Puts its check in front of `handler`.
    fn guard<H, Via: 'static>(handler: H, layout: Layout) -> Box<dyn Tool<S>>
    where
        H: Handler<S, Via, Permit: AnyPermit<Permission = Self>>;
}

impl<P, S, State: 'static> ToolPermission<S, State> for P
where
    S: PermDockServer,
    P: Permission<Policy = S::Policy, Row: Sync, Shape: Fetch<P, Served<S>, State, Id: JsonSchema>>,
    P::Input: DeserializeOwned + JsonSchema + Send + Sync,
    Loaded<P>: Send + Sync,
{
    fn needs() -> Needs {
        let mut generator = SchemaSettings::draft2020_12().into_generator();
        Needs {
            resource: P::RESOURCE,
            id: has_row::<P>()
                .then(|| <P::Shape as Fetch<P, Served<S>, State>>::Id::json_schema(&mut generator)),
            input: has_input::<P>().then(|| P::Input::json_schema(&mut generator)),
            definitions: generator.take_definitions(true),
        }
    }

    fn guard<H, Via: 'static>(handler: H, layout: Layout) -> Box<dyn Tool<S>>
    where
        H: Handler<S, Via, Permit: AnyPermit<Permission = P>>,
    {
        Box::new(Guarded::<H, P, State, Via> { handler, layout, inferred: PhantomData })
    }
}

struct Guarded<H, P, State, Via> {
    handler: H,
    layout: Layout,
    inferred: PhantomData<fn(P, State, Via)>,
}

impl<S, H, P, State: 'static, Via: 'static> Tool<S> for Guarded<H, P, State, Via>
where
    S: PermDockServer,
    H: Handler<S, Via, Permit: AnyPermit<Permission = P>>,
    P: Permission<Policy = S::Policy, Row: Sync, Shape: Fetch<P, Served<S>, State>>,
    P::Input: DeserializeOwned + Send + Sync,
    Loaded<P>: Send + Sync,
{
    fn is_offered_to(&self, server: &S, subject: &Subject<S::Policy>) -> bool {
        flow::could_use::<P>(server.permdock(), subject)
    }

    fn call<'a>(
        &'a self,
        server: &'a Arc<S>,
        request: &'a CallToolRequestParams,
        context: &'a Context,
        commitment: &'a Commitment,
    ) -> BoxFuture<'a, Result<ToolResult, Stopped>> {
        Box::pin(async move {
            let (layout, rest, inferred) = (&self.layout, None, PhantomData);
            let mut request = request.clone();
            let arguments = Value::Object(request.arguments.take().unwrap_or_default());
            let mut called = Called::<S, H, State, Via> {
                server,
                context,
                layout,
                request,
                arguments,
                rest,
                inferred,
            };
            let permdock = server.permdock();
            let subject = flow::authenticate(permdock, server.subject(context)).await;
            let subject = subject.map_err(Refusal::from)?;
            let checked =
                flow::check::<P, _>(permdock, &mut called, subject, Default::default()).await?;
            let rest = called.rest.ok_or(Refusal::NotFound)?;
            let handler = |permit| self.handler.run(server, permit, rest);
            let passed = Passed::new(checked, None, Responder::default);
            let ran = passed.run(commitment.clone(), handler, succeeded).await;
            Ok(ran.unwrap_or_else(|reply| Refused(reply).into_call_tool_result()))
        })
    }
}

fn succeeded(answer: &ToolResult, _was_refused: bool) -> bool {
    match answer {
        Ok(CallToolResponse::Complete(result)) => result.is_error != Some(true),
        Ok(CallToolResponse::InputRequired(_)) | Err(_) => false,
        Ok(_) => true,
    }
}

/// One call of a tool.
struct Called<'a, S, H: Handler<S, Via>, State, Via> {
    server: &'a Arc<S>,
    context: &'a Context,
    layout: &'a Layout,
    /// The request, with its arguments moved to the next field.
    request: CallToolRequestParams,
    arguments: Value,
    /// The tool's other parameters, which are read with the input.
    rest: Option<H::Rest>,
    inferred: PhantomData<fn(State)>,
}

impl<S, H, P, State, Via> Source<P> for Called<'_, S, H, State, Via>
where
    S: PermDockServer,
    H: Handler<S, Via>,
    P: Permission<Policy = S::Policy, Shape: Fetch<P, Served<S>, State>, Input: DeserializeOwned>,
{
    type Stop = Stopped;

    fn arrival(&self) -> Arrival {
        Arrival::through("mcp")
    }

    async fn locate(
        &mut self,
        subject: &Subject<S::Policy>,
    ) -> Result<Option<Loader<Loaded<P>>>, Stopped> {
        match self.layout.id(&self.arguments) {
            Some(id) => {
                let address =
                    Address { id: Some(id), path: Vec::new(), tenant: flow::tenant_of(subject) };
                Ok(P::Shape::loader(&Served(Arc::clone(self.server)), address)
                    .map_err(Refusal::from)?)
            }
            None if flow::could_use::<P>(self.server.permdock(), subject) => {
                Err(invalid(&self.layout.id, &format!("give the id of the {}", P::RESOURCE)).into())
            }
            None => Ok(None),
        }
    }

    fn has_body(&self) -> bool {
        true
    }

    async fn input(
        &mut self,
        _: &Subject<S::Policy>,
        arrival: &mut Arrival,
    ) -> Result<P::Input, Stopped> {
        let Self { server, layout, ref request, ref arguments, .. } = *self;
        let input = tool::read::<P>(
            server.permdock(),
            &request.name,
            arguments,
            &layout.input(arguments),
            arrival,
        )?;
        let mut request = request.clone();
        request.arguments = Some(layout.rest(arguments));
        self.rest = Some(H::extract(server, request, self.context.clone())?);
        Ok(input)
    }
}
