//! Runs a tool once its call is granted.

use std::marker::PhantomData;
use std::pin::Pin;

use permdock_approvals::http::AnyPermit;
use permdock_core::Permission;
use rmcp::handler::server::common::FromContextPart;
use rmcp::handler::server::tool::{IntoCallToolResult, ToolCallContext, ToolRouter};
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::permit::Permit;

pub(super) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub(super) type ToolResult = Result<CallToolResponse, ErrorData>;
pub(super) type Context = RequestContext<RoleServer>;

/// Something that runs with a permit. `Via` only tells the implementations apart.
pub trait Handler<S, Via>: Send + Sync + 'static {
    /// A `Permit` or an `Unspent`.
    type Permit: AnyPermit + Send;
    /// Its other parameters.
    type Rest: Send;

    /// Extracts the other parameters. This runs before an approval is asked for or spent, so that a
    /// failure here wastes none.
    fn extract(
        server: &S,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<Self::Rest, ErrorData>;

    /// Does the tool's work.
    fn run<'a>(
        &'a self,
        server: &'a S,
        permit: Self::Permit,
        rest: Self::Rest,
    ) -> BoxFuture<'a, ToolResult>;
}

/// A `#[tool]` method whose first parameter is a permit for `P`.
#[diagnostic::on_unimplemented(
    message = "this is not a tool that takes a permit",
    label = "expected a `#[tool]` method such as `fn(&self, Permit<payout::Read>, …)`",
    note = "put the `Permit` or `Unspent` right after `&self`, or declare the tool with `.require(name, permission)`"
)]
pub trait TakesPermit<S, P, Via>: Handler<S, Via, Permit: AnyPermit<Permission = P>> {}

/// Marks a method that `#[tool]` made to return a boxed future.
pub struct Later<Signature>(PhantomData<Signature>);

/// Marks a method that is not async.
pub struct AtOnce<Signature>(PhantomData<Signature>);

macro_rules! methods {
    ($($Part:ident $part:ident),*) => {
        methods!(@one Later, |output| output.await, for<'a> Fn(&'a S, T, $($Part),*) -> BoxFuture<'a, R>; $($Part $part),*);
        methods!(@one AtOnce, |output| output, for<'a> Fn(&'a S, T, $($Part),*) -> R; $($Part $part),*);
    };
    (@one $Via:ident, |$output:ident| $finish:expr, for<$a:lifetime> Fn($($Parameter:ty),* $(,)?) -> $Output:ty; $($Part:ident $part:ident),*) => {
        impl<F, S, T, R, $($Part),*> Handler<S, $Via<(T, R, $($Part),*)>> for F
        where
            F: for<$a> Fn($($Parameter),*) -> $Output + Send + Sync + 'static,
            S: ServerHandler,
            T: AnyPermit + Send + 'static,
            R: IntoCallToolResult + Send + 'static,
            $($Part: for<'c> FromContextPart<ToolCallContext<'c, S>> + Send + 'static,)*
        {
            type Permit = T;
            type Rest = ($($Part,)*);

            fn extract(
                server: &S,
                request: CallToolRequestParams,
                context: Context,
            ) -> Result<Self::Rest, ErrorData> {
                let _context = &mut ToolCallContext::new(server, request, context);
                Ok(($($Part::from_context_part(_context)?,)*))
            }

            fn run<'s>(
                &'s self,
                server: &'s S,
                permit: T,
                ($($part,)*): Self::Rest,
            ) -> BoxFuture<'s, ToolResult> {
                let $output = self(server, permit, $($part),*);
                Box::pin(async move { $finish.into_call_tool_result() })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F, S, T, R, $($Part),*> TakesPermit<S, T::Permission, $Via<(T, R, $($Part),*)>> for F
        where
            F: Handler<S, $Via<(T, R, $($Part),*)>, Permit = T>,
            T: AnyPermit,
        {
        }
    };
}

methods!();
methods!(A a);
methods!(A a, B b);
methods!(A a, B b, C c);
methods!(A a, B b, C c, D d);
methods!(A a, B b, C c, D d, E e);
methods!(A a, B b, C c, D d, E e, G g);

/// A handler for a tool that takes no permit. It is called through a router that holds only that
/// tool.
pub(super) struct Unaware<S, P>(pub(super) ToolRouter<S>, pub(super) PhantomData<P>);

impl<S: ServerHandler, P: Permission> Handler<S, ()> for Unaware<S, P>
where
    Permit<P>: Send,
{
    type Permit = Permit<P>;
    type Rest = (CallToolRequestParams, Context);

    fn extract(
        _: &S,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<Self::Rest, ErrorData> {
        Ok((request, context))
    }

    fn run<'a>(
        &'a self,
        server: &'a S,
        _: Permit<P>,
        (request, context): Self::Rest,
    ) -> BoxFuture<'a, ToolResult> {
        Box::pin(self.0.call(ToolCallContext::new(server, request, context)))
    }
}
