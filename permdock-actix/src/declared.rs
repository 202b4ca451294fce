//! How the checked router tells that a handler has said who may call it.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::marker::PhantomData;

use actix_web::dev::{HttpServiceFactory, Payload};
use actix_web::{FromRequest, HttpRequest};
use permdock_approvals::flow::Fetch;
use permdock_approvals::http::{AnyState, Declaration, Entries, Listed};
use permdock_core::Permission;

use crate::observing::Observing;
use crate::protected::Protected;
use crate::several::Several;

/// Marks the parameters of a handler before which nothing is checked. `Inside` is its `guard` list.
pub struct Public<Inside>(PhantomData<Inside>);

impl<Inside> FromRequest for Public<Inside> {
    type Error = Infallible;
    type Future = Ready<Result<Self, Infallible>>;

    fn from_request(_: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Ok(Self(PhantomData)))
    }
}

/// Implemented by the parameter lists that the macros leave.
#[diagnostic::on_unimplemented(
    message = "this handler does not say who may call it",
    label = "neither `#[protect(…)]` nor `#[public]`",
    note = "add `#[protect(permission)]` above the handler, or `#[public]` if anyone may call it"
)]
pub trait Declared<State> {
    /// What the manifest records. `State` is inferred from the loaders of the handler's rows.
    const DECLARATION: Declaration;
}

#[diagnostic::do_not_recommend]
impl<Rest, Inside: Listed> Declared<()> for ((Public<Inside>, Rest),) {
    const DECLARATION: Declaration = Declaration::unprotected::<Inside>();
}

#[diagnostic::do_not_recommend]
impl<State, T, Rest, P, Inside> Declared<State> for (Protected<T, Rest, P, Inside>,)
where
    P: Permission<Shape: Fetch<P, AnyState, State>>,
    Inside: Listed,
{
    const DECLARATION: Declaration = Declaration::protected::<P, State, Inside>();
}

#[diagnostic::do_not_recommend]
impl<States, E: Entries<AnyState, States>, Rest, Inside: Listed> Declared<States>
    for (Several<E, Rest, Inside>,)
{
    const DECLARATION: Declaration = Declaration::several::<E, States, Inside>();
}

#[diagnostic::do_not_recommend]
impl<State, P: Permission<Shape: Fetch<P, AnyState, State>>, Rest> Declared<State>
    for (Observing<P, Rest>,)
{
    const DECLARATION: Declaration = Declaration::observed::<P, State>();
}

/// Implemented by the macros for a handler with a route attribute, such as `#[get]`.
#[diagnostic::on_unimplemented(
    message = "this service does not say who may call it",
    label = "neither `#[protect(…)]` nor `#[public]`",
    note = "on a handler, write `#[protect(permission)]` or `#[public]` above its `#[get]` or `#[post]`, not below",
    note = "add a scope with `.nest(prefix, Router::new()…)`, and any other service with `.protected_service(…)` or `.public_service(…)`"
)]
pub trait DeclaredService: HttpServiceFactory + Sized + 'static {
    /// The service is not `Clone`, and each worker needs one.
    const SERVICE: Self;
    /// Its methods and paths.
    const ROUTES: &'static [(&'static str, &'static str)];
    /// What the manifest records.
    const DECLARATION: Declaration;
}
