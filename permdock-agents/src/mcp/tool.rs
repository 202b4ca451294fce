//! Subject, row and input, decision, store: then the tool runs, or the call is stopped.

use std::marker::PhantomData;

use permdock_approvals::http::{AnyPermit, DeserializeOwned, Loaded, tool as flow};
use permdock_approvals::{Refusal, Request};
use permdock_core::__private::has_input;
use permdock_core::{Permission, Problem, Subject};
use rmcp::ErrorData;
use rmcp::model::CallToolRequestParams;
use rmcp::schemars::JsonSchema;
use rmcp::schemars::generate::SchemaSettings;
use serde_json::Value;

use super::handler::{Answer, BoxFuture, Context, Handler};
use super::layout::{Layout, Needs};
use super::row::Locate;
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
            other => Self::Refused(flow::refusal(other)),
        }
    }
}

impl From<ErrorData> for Stopped {
    fn from(error: ErrorData) -> Self {
        match error.message.strip_prefix(BAD_PARAMETERS) {
            Some(cause) => Self::Refused(flow::invalid("", cause)),
            None => Self::Failed(error),
        }
    }
}

/// A protected tool, whatever its permission.
pub trait Tool<S: PermDockServer>: Send + Sync {
    fn is_offered_to(&self, server: &S, subject: &Subject<S::Policy>) -> bool;

    fn call<'a>(
        &'a self,
        server: &'a S,
        request: &'a CallToolRequestParams,
        context: &'a Context,
    ) -> BoxFuture<'a, Result<Answer, Stopped>>;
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
    P: Permission<Policy = S::Policy, Row: Sync, Shape: Locate<P, S, State>>,
    P::Input: DeserializeOwned + JsonSchema + Send + Sync,
    Loaded<P>: Send + Sync,
{
    fn needs() -> Needs {
        let mut generator = SchemaSettings::draft2020_12().into_generator();
        Needs {
            resource: P::RESOURCE,
            id: P::Shape::id_schema(&mut generator),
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
    P: Permission<Policy = S::Policy, Row: Sync, Shape: Locate<P, S, State>>,
    P::Input: DeserializeOwned + Send + Sync,
    Loaded<P>: Send + Sync,
{
    fn is_offered_to(&self, server: &S, subject: &Subject<S::Policy>) -> bool {
        flow::could_use::<P>(server.permdock(), subject)
    }

    fn call<'a>(
        &'a self,
        server: &'a S,
        request: &'a CallToolRequestParams,
        context: &'a Context,
    ) -> BoxFuture<'a, Result<Answer, Stopped>> {
        Box::pin(async move {
            let (permdock, layout) = (server.permdock(), &self.layout);
            let subject = flow::authenticate(permdock, server.subject(context)).await?;
            let mut request = request.clone();
            let arguments = Value::Object(request.arguments.take().unwrap_or_default());
            let row = match P::Shape::NOTHING {
                Some(nothing) => nothing,
                None => {
                    let loading = layout.id(&arguments).map(|id| P::Shape::load(server, &id));
                    flow::load::<P>(permdock, &subject, &layout.id, loading).await?
                }
            };
            let admitted = flow::admit::<P>(permdock, subject, row).await?;
            let read =
                flow::read::<P>(permdock, &request.name, &arguments, &layout.input(&arguments))?;
            request.arguments = Some(layout.rest(&arguments));
            let rest = H::extract(server, request, context.clone())?;
            let permit = flow::judge::<P, H::Permit>(permdock, admitted, read).await?;
            Ok(self.handler.run(server, permit, rest).await)
        })
    }
}
