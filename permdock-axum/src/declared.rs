//! How the checked router tells that a handler or a service has said who may call it.

use std::convert::Infallible;
use std::task::{Context, Poll};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use permdock_approvals::flow::Fetch;
use permdock_approvals::http::{AnyPermit, AnyState, Declaration, Entries, Listed};
use permdock_core::Permission;
use tower::Service;

use crate::guard::WithGuard;
use crate::layer::Protect;
use crate::observing::Observing;
use crate::protected::{Inferred, Protected};
use crate::several::Several;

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
    const DECLARATION: Declaration;
}

/// The one parameter that a macro leaves. `Via` is what axum has inferred for its extraction.
pub trait Folded<Via> {
    /// What the manifest records.
    const DECLARATION: Declaration;
}

impl<Via, Rest> Folded<Via> for (Public, Rest) {
    const DECLARATION: Declaration = Declaration::unprotected::<()>();
}

impl<Via, Rest, Inside: Listed> Folded<Via> for WithGuard<(Public, Rest), Inside> {
    const DECLARATION: Declaration = Declaration::unprotected::<Inside>();
}

impl<State, Via, T, P, Rest, Checked, Inside> Folded<Inferred<State, Via>>
    for Protected<T, Rest, (Checked, Inside)>
where
    T: AnyPermit<Permission = P>,
    P: Permission<Shape: Fetch<P, AnyState, State>>,
    Inside: Listed,
{
    const DECLARATION: Declaration = Declaration::protected::<P, State, Inside>();
}

impl<States, Via, E: Entries<AnyState, States>, Rest, Inside: Listed> Folded<Inferred<States, Via>>
    for Several<E, Rest, Inside>
{
    const DECLARATION: Declaration = Declaration::several::<E, States, Inside>();
}

impl<State, Via, P: Permission<Shape: Fetch<P, AnyState, State>>, Rest> Folded<Inferred<State, Via>>
    for Observing<P, Rest>
{
    const DECLARATION: Declaration = Declaration::observed::<P, State>();
}

macro_rules! declared {
    ($($padding:ty),*) => {
        #[diagnostic::do_not_recommend]
        impl<Via, Last: Folded<Via>> Declared for (Via, $($padding,)* Last) {
            const DECLARATION: Declaration = Last::DECLARATION;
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
    const DECLARATION: Declaration;
}

#[diagnostic::do_not_recommend]
impl<Inner, S, P: Permission<Shape: Fetch<P, AnyState, State>>, State> DeclaredService
    for Protect<Inner, S, P, State>
{
    const DECLARATION: Declaration = Declaration::protected::<P, State, ()>();
}

/// Declares to the checked router that a service needs no permission.
#[derive(Clone, Debug)]
pub struct PublicService<T>(pub T);

#[diagnostic::do_not_recommend]
impl<T> DeclaredService for PublicService<T> {
    const DECLARATION: Declaration = Declaration::unprotected::<()>();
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
