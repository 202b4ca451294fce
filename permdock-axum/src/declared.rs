//! How the checked router tells that a handler or a service has said who may call it.

use std::convert::Infallible;
use std::task::{Context, Poll};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use permdock_approvals::Access;
use permdock_approvals::http::AnyPermit;
use permdock_core::Permission;
use tower::Service;

use crate::guard::WithGuard;
use crate::layer::Protect;
use crate::protected::Protected;

/// Marks the parameters of a `#[public]` handler.
pub struct Public;

/// Stands for the parameters of a handler that had none. The compiler prints it when
/// `#[debug_handler]` is written above and so calls the handler without arguments.
pub struct PutDebugHandlerBelowProtectOrPublic;

macro_rules! always_extracted {
    ($($marker:ident),*) => {$(
        impl<S: Sync> FromRequestParts<S> for $marker {
            type Rejection = Infallible;

            async fn from_request_parts(_: &mut Parts, _: &S) -> Result<Self, Infallible> {
                Ok(Self)
            }
        }
    )*};
}

always_extracted!(Public, PutDebugHandlerBelowProtectOrPublic);

/// Implemented by the parameter lists that the macros leave, as axum's `Handler` spells them.
#[diagnostic::on_unimplemented(
    message = "this handler does not say who may call it",
    label = "neither `#[protect(…)]` nor `#[public]`",
    note = "add `#[protect(permission)]` above the handler, or `#[public]` if anyone may call it"
)]
pub trait Declared {
    /// What the manifest records.
    const ACCESS: Access;
}

macro_rules! declared {
    ($($padding:ty),*) => {
        #[diagnostic::do_not_recommend]
        impl<Via, Rest> Declared for (Via, $($padding,)* (Public, Rest)) {
            const ACCESS: Access = Access::Public;
        }

        #[diagnostic::do_not_recommend]
        impl<Via, Rest> Declared for (Via, $($padding,)* WithGuard<(Public, Rest)>) {
            const ACCESS: Access = Access::Public;
        }

        #[diagnostic::do_not_recommend]
        impl<Via, T: AnyPermit, Rest, Checked> Declared for (Via, $($padding,)* Protected<T, Rest, Checked>) {
            const ACCESS: Access = Access::of::<T::Permission>();
        }

        declared!(@shorter $($padding),*);
    };
    (@shorter) => {};
    (@shorter $first:ty $(, $padding:ty)*) => { declared!($($padding),*); };
}

declared!((), (), (), (), (), (), (), (), (), (), (), (), (), (), ());

/// axum's `Handler`, with an error that also names what `#[protect]` needs.
#[diagnostic::on_unimplemented(
    message = "this function cannot handle requests in a router whose state is `{S}`",
    label = "not a handler for this state",
    note = "a `#[protect]` handler needs `impl PermDockState for {S}`, and its row's loader must take that state or something `FromRef` it",
    note = "to check the other parameters and the return type, add `#[axum::debug_handler]` below `#[protect]` or `#[public]`"
)]
pub trait Handler<T, S>: axum::handler::Handler<T, S> {}

#[diagnostic::do_not_recommend]
impl<H: axum::handler::Handler<T, S>, T, S> Handler<T, S> for H {}

/// Implemented by the services that the checked router accepts.
#[diagnostic::on_unimplemented(
    message = "this service does not say who may call it",
    label = "neither protected nor public",
    note = "wrap it with `ProtectLayer::new(state, permission).layer(service)`, or in `PublicService(service)` if anyone may call it"
)]
pub trait DeclaredService {
    /// What the manifest records.
    const ACCESS: Access;
}

#[diagnostic::do_not_recommend]
impl<Inner, S, P: Permission, State> DeclaredService for Protect<Inner, S, P, State> {
    const ACCESS: Access = Access::of::<P>();
}

/// Declares to the checked router that a service needs no permission.
#[derive(Clone, Debug)]
pub struct PublicService<T>(pub T);

#[diagnostic::do_not_recommend]
impl<T> DeclaredService for PublicService<T> {
    const ACCESS: Access = Access::Public;
}

impl<T: Service<Request>, Request> Service<Request> for PublicService<T> {
    type Response = T::Response;
    type Error = T::Error;
    type Future = T::Future;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), T::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> T::Future {
        self.0.call(request)
    }
}
