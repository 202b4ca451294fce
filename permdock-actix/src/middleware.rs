//! The same check as `#[protect]`, as middleware.

use std::fmt;
use std::future::{Ready, ready};
use std::marker::PhantomData;
use std::rc::Rc;

use actix_web::body::EitherBody;
use actix_web::dev::{Service, ServiceRequest, ServiceResponse, Transform, forward_ready};
use actix_web::rt::task::yield_now;
use actix_web::{Error, HttpMessage, ResponseError};
use permdock_approvals::flow::{Commitment, Fetch, Finishing, may_spend, on_this_thread};
use permdock_approvals::http::{
    AnyState, Declaration, DeserializeOwned, Entered, Exit, Left, enter_layer,
};
use permdock_core::Permission;

use crate::exchange::{Exchange, Wired};
use crate::reply::Refused;
use crate::state::LocalBoxFuture;
use crate::watched::watched;

type Check = for<'a> fn(
    Exchange<'a>,
    Option<Commitment>,
) -> LocalBoxFuture<'a, Result<Option<Box<Exit>>, Refused>>;

/// Enforces one permission on a route, a resource, a scope or a foreign service.
///
/// Behind it, a handler may take a [`Permit<P>`](crate::Permit). A refusal is an ordinary response, so outer
/// middleware such as CORS still sees it. A row's id must be in the path that the wrapped thing
/// matches: a scope does not know the parameters of the routes inside it, so name the one in its
/// prefix `<resource>_id`.
///
/// If `P` can ask for approval, no check of another permission may be behind it.
pub struct Protect<P: Permission> {
    check: Check,
    pub(crate) declaration: Declaration,
    permission: PhantomData<P>,
}

impl<P: Permission> Protect<P> {
    /// `State` is inferred from the row's loader.
    pub fn new<State: 'static>(_permission: P) -> Self
    where
        P::Input: DeserializeOwned,
        P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State> + Fetch<P, AnyState, State>,
    {
        let check: Check = |exchange, commitment| Box::pin(check::<P, State>(exchange, commitment));
        Self {
            check,
            declaration: Declaration::protected::<P, State, ()>(),
            permission: PhantomData,
        }
    }
}

/// Checks and spends, and leaves the permit in the request.
async fn check<P, State>(
    exchange: Exchange<'_>,
    commitment: Option<Commitment>,
) -> Result<Option<Box<Exit>>, Refused>
where
    P: Permission<Input: DeserializeOwned>,
    P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
{
    let Exchange { request, payload } = exchange;
    // Middleware further out has checked the same permission, and spent it.
    if const { may_spend::<P>() } && request.extensions().contains::<Left<P>>() {
        return Ok(None);
    }
    let mut wired = Exchange { request, payload }.wired::<P::Policy>()?;
    if wired.may_look_held_back::<P>() {
        yield_now().await;
    }
    let permdock = wired.state.handle();
    let entering = enter_layer::<P, _, State>(permdock, &mut wired, |_| request.match_pattern());
    let (left, exit) = match entering.await.map_err(Refused)? {
        Entered::Plain(left) => (left, None),
        Entered::Involved(mut call) => {
            if let Some(watch) = call.watch(permdock) {
                *wired.payload = watched(wired.payload.take(), watch);
            }
            let (left, exit) = call.spend(permdock, commitment.as_ref()).await.map_err(Refused)?;
            (left, Some(exit))
        }
    };
    let mut extensions = request.extensions_mut();
    if let Some(mark) = left.mark() {
        extensions.insert(mark);
    }
    extensions.insert(left);
    Ok(exit)
}

impl<P: Permission> Clone for Protect<P> {
    fn clone(&self) -> Self {
        Self { ..*self }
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
    B: 'static,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = Error;
    type Transform = ProtectService<Inner, P>;
    type InitError = ();
    type Future = Ready<Result<Self::Transform, ()>>;

    fn new_transform(&self, inner: Inner) -> Self::Future {
        ready(Ok(ProtectService {
            inner: Rc::new(inner),
            check: self.check,
            permission: PhantomData,
        }))
    }
}

/// The service of [`Protect`].
pub struct ProtectService<Inner, P: Permission> {
    inner: Rc<Inner>,
    check: Check,
    permission: PhantomData<P>,
}

impl<Inner, B, P: Permission> Service<ServiceRequest> for ProtectService<Inner, P>
where
    Inner: Service<ServiceRequest, Response = ServiceResponse<B>, Error = Error> + 'static,
    B: 'static,
{
    type Response = ServiceResponse<EitherBody<B>>;
    type Error = Error;
    type Future = LocalBoxFuture<'static, Result<Self::Response, Error>>;

    forward_ready!(inner);

    fn call(&self, mut request: ServiceRequest) -> Self::Future {
        let (inner, check) = (Rc::clone(&self.inner), self.check);
        let call = move |commitment| async move {
            let (head, payload) = request.parts_mut();
            let exit = match check(Exchange { request: head, payload }, commitment).await {
                Ok(exit) => exit,
                Err(refusal) => return Ok(request.error_response(refusal).map_into_right_body()),
            };
            let response = inner.call(request).await?;
            if let Some(exit) = exit
                && let Some(reply) = exit.leave(response.status().as_u16()).await
            {
                return Ok(response
                    .into_response(Refused(reply).error_response())
                    .map_into_right_body());
            }
            Ok(response.map_into_left_body())
        };
        match const { may_spend::<P>() } {
            true => Box::pin(Finishing::new(Commitment::default(), on_this_thread, |commitment| {
                call(Some(commitment))
            })),
            false => Box::pin(call(None)),
        }
    }
}
