//! The same check as `#[protect]`, as middleware.

use std::fmt;
use std::future::{Ready, ready};
use std::rc::Rc;

use actix_web::body::EitherBody;
use actix_web::dev::{Service, ServiceRequest, ServiceResponse, Transform, forward_ready};
use actix_web::{Error, HttpMessage};
use permdock_approvals::http::{DeserializeOwned, Fetch, Layered};
use permdock_core::Permission;

use crate::exchange::{Exchange, Wired};
use crate::permit::Permit;
use crate::protected::authorize;
use crate::reply::Refused;
use crate::state::{LocalBoxFuture, installed};

type Check<P> = for<'a> fn(Exchange<'a>) -> LocalBoxFuture<'a, Result<Permit<P>, Refused>>;

/// Enforces one permission on a route, a resource, a scope or a foreign service.
///
/// Behind it, a handler may take a [`Permit<P>`]. A refusal is an ordinary response, so outer
/// middleware such as CORS still sees it. A row's id must be in the path that the wrapped thing
/// matches: a scope does not know the parameters of the routes inside it, so name the one in its
/// prefix `<resource>_id`.
///
/// If `P` can ask for approval, no check of another permission may be behind it.
pub struct Protect<P: Permission> {
    check: Check<P>,
}

impl<P: Permission> Protect<P> {
    /// `State` is inferred from the row's loader.
    pub fn new<State: 'static>(_permission: P) -> Self
    where
        P::Input: DeserializeOwned,
        P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
    {
        Layered::of::<P>().announce();
        Self { check: |exchange| Box::pin(check::<P, State>(exchange)) }
    }
}

async fn check<P, State>(exchange: Exchange<'_>) -> Result<Permit<P>, Refused>
where
    P: Permission<Input: DeserializeOwned>,
    P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
{
    let request = exchange.request;
    let mark = installed::<P::Policy>(request)
        .and_then(|state| {
            state.handle().enter_layer(const { Layered::of::<P>() }, || request.match_pattern())
        })
        .map_err(|error| Refused::misconfigured(error, request))?;
    let permit = authorize::<P, _, State>(exchange).await?;
    if let Some(mark) = mark {
        request.extensions_mut().insert(mark);
    }
    Ok(permit)
}

impl<P: Permission> Clone for Protect<P> {
    fn clone(&self) -> Self {
        Layered::of::<P>().announce();
        Self { check: self.check }
    }
}

impl<P: Permission> fmt::Debug for Protect<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Protect").field(&P::KEY).finish()
    }
}

impl<Inner, B, P: Permission> Transform<Inner, ServiceRequest> for Protect<P>
where
    Inner: Service<ServiceRequest, Response = ServiceResponse<B>, Error = Error> + 'static,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = Error;
    type Transform = ProtectService<Inner, P>;
    type InitError = ();
    type Future = Ready<Result<Self::Transform, ()>>;

    fn new_transform(&self, inner: Inner) -> Self::Future {
        ready(Ok(ProtectService { inner: Rc::new(inner), check: self.check }))
    }
}

/// The service of [`Protect`].
pub struct ProtectService<Inner, P: Permission> {
    inner: Rc<Inner>,
    check: Check<P>,
}

impl<Inner, B, P: Permission> Service<ServiceRequest> for ProtectService<Inner, P>
where
    Inner: Service<ServiceRequest, Response = ServiceResponse<B>, Error = Error> + 'static,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = Error;
    type Future = LocalBoxFuture<'static, Result<Self::Response, Error>>;

    forward_ready!(inner);

    fn call(&self, mut request: ServiceRequest) -> Self::Future {
        let (inner, check) = (Rc::clone(&self.inner), self.check);
        Box::pin(async move {
            let (head, payload) = request.parts_mut();
            match check(Exchange { request: head, payload }).await {
                Ok(permit) => {
                    request.extensions_mut().insert(permit);
                    Ok(inner.call(request).await?.map_into_left_body())
                }
                Err(refusal) => Ok(request.error_response(refusal).map_into_right_body()),
            }
        })
    }
}
