//! The link between the app's server and PermDock.

use permdock_approvals::{BoxError, PermDock};
use permdock_core::{Policy, Subject};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};

/// Implemented by an rmcp server: it holds the handle and authenticates requests.
#[diagnostic::on_unimplemented(
    message = "the server, `{Self}`, does not give PermDock its handle and subject",
    note = "keep a `PermDock<All>` in the server, and add `impl PermDockServer for {Self}`"
)]
pub trait PermDockServer: ServerHandler {
    /// The `All` that `define_permissions!` generated.
    type Policy: Policy<Principal: Send + Sync>;

    /// The handle.
    fn permdock(&self) -> &PermDock<Self::Policy>;

    /// Who is calling. Over HTTP, `context.extensions` holds the request's `http::request::Parts`.
    /// Over stdio, return whoever the process runs for.
    ///
    /// Missing or wrong credentials are `Subject::anonymous()`. An error means that authentication
    /// is down. A call that waits for a verdict asks again afterwards.
    fn subject(
        &self,
        context: &RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<Subject<Self::Policy>, BoxError>> + Send;
}

/// Hands a row's [`Load`](permdock_approvals::Load) the part of the server that it takes.
///
/// A loader that takes the server itself needs no implementation.
#[diagnostic::on_unimplemented(
    message = "a row's loader takes a `{State}`, which the server `{Self}` does not hand out",
    note = "add `impl HasState<{State}> for {Self}`"
)]
pub trait HasState<State> {
    /// That part.
    fn state(&self) -> &State;
}

impl<S> HasState<S> for S {
    fn state(&self) -> &S {
        self
    }
}
