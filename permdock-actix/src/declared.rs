//! How the checked router tells that a handler has said who may call it.

use std::convert::Infallible;
use std::future::{Ready, ready};

use actix_web::dev::{HttpServiceFactory, Payload};
use actix_web::{FromRequest, HttpRequest};
use permdock_approvals::Access;
use permdock_approvals::http::AnyPermit;
use permdock_core::Permission;

use crate::permit::{Permit, Unspent};
use crate::protected::Protected;

/// Marks the parameters of a `#[public]` handler.
pub struct Public;

impl FromRequest for Public {
    type Error = Infallible;
    type Future = Ready<Result<Self, Infallible>>;

    fn from_request(_: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Ok(Self))
    }
}

/// What `#[protect]` or `#[public]` declared.
pub trait Declaration {
    /// What the manifest records.
    const ACCESS: Access;
}

impl Declaration for Public {
    const ACCESS: Access = Access::Public;
}

impl<P: Permission> Declaration for Permit<P> {
    const ACCESS: Access = Access::of::<P>();
}

impl<P: Permission> Declaration for Unspent<P> {
    const ACCESS: Access = Access::of::<P>();
}

/// Implemented by the parameter lists that the macros leave.
#[diagnostic::on_unimplemented(
    message = "this handler does not say who may call it",
    label = "neither `#[protect(…)]` nor `#[public]`",
    note = "add `#[protect(permission)]` above the handler, or `#[public]` if anyone may call it"
)]
pub trait Declared {
    /// What the manifest records.
    const ACCESS: Access;
}

#[diagnostic::do_not_recommend]
impl<Rest> Declared for ((Public, Rest),) {
    const ACCESS: Access = Public::ACCESS;
}

#[diagnostic::do_not_recommend]
impl<T: Declaration + AnyPermit, Rest, P> Declared for (Protected<T, Rest, P>,) {
    const ACCESS: Access = T::ACCESS;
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
    const ACCESS: Access;
}
