//! The one parameter that `#[protect]` folds a handler's parameters into.
//!
//! actix-web polls all of a handler's extractors at once, so a guard among them would be no gate.
//! This one only takes the request. The check and the other extractors run in the handler's own
//! future, which actix-web has boxed already.

use std::future::{Ready, ready};
use std::marker::PhantomData;

use actix_web::body::BoxBody;
use actix_web::dev::Payload;
use actix_web::rt::task::yield_now;
use actix_web::{FromRequest, HttpMessage, HttpRequest, HttpResponse, Responder, ResponseError};
use permdock_approvals::flow::{Commitment, Fetch, Finishing, may_spend, on_this_thread};
use permdock_approvals::http::{DeserializeOwned, Passed, PermitFor, check_request};
use permdock_core::{Permission, Policy};

use crate::exchange::{Exchange, Wired};
use crate::reply::Refused;
use crate::state::installed;
use crate::watched::watched;

/// A call to a handler that needs `P`, and that takes the permit `T` and the parameters `Rest`.
pub struct Protected<T, Rest, P> {
    request: HttpRequest,
    payload: Payload,
    handler: PhantomData<fn(T, Rest, P)>,
}

/// What a protected handler that is written to return `R` does return.
pub enum Answered<R> {
    /// What its body returned.
    Returned(R),
    /// The same as a response, or a refusal. It is boxed so that the other case is cheap to move.
    Response(Box<HttpResponse>),
}

impl<R: Responder> Responder for Answered<R> {
    type Body = BoxBody;

    #[inline]
    fn respond_to(self, request: &HttpRequest) -> HttpResponse {
        match self {
            Self::Returned(returned) => returned.respond_to(request).map_into_boxed_body(),
            Self::Response(response) => *response,
        }
    }
}

impl<T, Rest: FromRequest, P> FromRequest for Protected<T, Rest, P> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    #[inline]
    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Ok(Self { request: request.clone(), payload: payload.take(), handler: PhantomData }))
    }
}

impl<T, Rest, P> Protected<T, Rest, P> {
    /// Gives the macro's compile-time checks the other parameters' types. It never calls them.
    #[inline(always)]
    pub fn type_check(&self, _checks: impl FnOnce(&Rest)) {}
}

impl<T, Rest, P> Protected<T, Rest, P>
where
    T: PermitFor<P> + 'static,
    Rest: FromRequest + 'static,
    P: Permission<Input: DeserializeOwned>,
{
    /// Checks the call, extracts the other parameters, spends, and runs the handler's body. The row
    /// is loaded with a `State`.
    pub async fn serve<State, Body: Future<Output: Responder> + 'static>(
        &mut self,
        handler: impl FnOnce(T, Rest) -> Body + 'static,
    ) -> Answered<Body::Output>
    where
        P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
    {
        let Self { request, payload, .. } = self;
        let mut passed = match authorize::<P, T, State>(Exchange { request, payload }).await {
            Ok(passed) => passed,
            Err(refused) => return rejection(refused),
        };
        if let Some(watch) = passed.watch() {
            *payload = watched(payload.take(), watch);
        }
        let rest = match Rest::from_request(request, payload).await {
            Ok(rest) => rest,
            Err(error) => {
                passed.rejected();
                return rejection(error);
            }
        };
        if passed.is_stale()
            && let Err(refused) = refresh(&mut passed, request).await
        {
            return rejection(refused);
        }
        match passed.into_permit() {
            Ok(permit) => Answered::Returned(handler(permit, rest).await),
            Err(passed) => {
                let handler = move |permit| handler(permit, rest);
                Answered::Response(Box::new(spend_and_run(passed, request.clone(), handler).await))
            }
        }
    }
}

/// The answer that actix-web gives for an extractor's error.
#[cold]
fn rejection<R>(error: impl Into<actix_web::Error>) -> Answered<R> {
    Answered::Response(Box::new(HttpResponse::from_error(error)))
}

async fn authorize<P, T: PermitFor<P> + 'static, State>(
    exchange: Exchange<'_>,
) -> Result<Passed<P>, Refused>
where
    P: Permission<Input: DeserializeOwned>,
    P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
{
    // Middleware that checked the same permission has spent the approval or the quota already.
    let request = exchange.request;
    let left = if const { may_spend::<P>() } { request.extensions_mut().remove() } else { None };
    if let Some(left) = left {
        return Passed::behind::<T>(left, request.path()).map_err(Refused);
    }
    let mut wired = exchange.wired()?;
    if wired.may_look_held_back::<P>() {
        yield_now().await;
    }
    check_request::<P, _, State>(wired.state.handle(), &mut wired, false).await.map_err(Refused)
}

async fn refresh<V: Policy>(
    passed: &mut Passed<impl Permission<Policy = V>>,
    request: &HttpRequest,
) -> Result<(), Refused> {
    let state = installed::<V>(request).map_err(|error| Refused::misconfigured(error, request))?;
    passed.refresh(state.handle()).await.map_err(Refused)
}

fn spend_and_run<P: Permission, T: PermitFor<P> + 'static, Body>(
    passed: Passed<P>,
    request: HttpRequest,
    handler: impl FnOnce(T) -> Body + 'static,
) -> impl Future<Output = HttpResponse>
where
    Body: Future<Output: Responder> + 'static,
{
    Finishing::new(Commitment::default(), on_this_thread, async move |commitment| {
        let handler =
            async |permit| handler(permit).await.respond_to(&request).map_into_boxed_body();
        let succeeded = |response: &HttpResponse| response.status().as_u16() < 400;
        let ran = passed.run(commitment, handler, succeeded).await;
        ran.unwrap_or_else(|reply| Refused(reply).error_response())
    })
}
