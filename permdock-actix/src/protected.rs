//! The extractor that `#[protect]` folds a handler's parameters into.
//!
//! actix-web polls all of a handler's extractors at once, so a guard among them would be no gate.

use std::marker::PhantomData;

use actix_web::dev::Payload;
use actix_web::rt::task::yield_now;
use actix_web::{
    Either, FromRequest, HttpMessage, HttpRequest, HttpResponse, Responder, ResponseError,
};
use permdock_approvals::flow::{Commitment, Fetch, Finishing, may_spend, on_this_thread};
use permdock_approvals::http::{AnyPermit, DeserializeOwned, Passed, PermitFor, check_request};
use permdock_core::{Permission, Policy};

use crate::exchange::{Exchange, Wired};
use crate::reply::Refused;
use crate::state::{LocalBoxFuture, installed};
use crate::watched::watched;

/// A check under way.
pub trait Opening<T: AnyPermit>: Future<Output = Result<Passed<T::Permission>, Refused>> {}

impl<T: AnyPermit, F: Future<Output = Result<Passed<T::Permission>, Refused>>> Opening<T> for F {}

/// Implemented by `#[protect]`, where the compiler can infer the loader's state.
pub trait Gate<T: AnyPermit> {
    /// Checks the request.
    fn open(exchange: Exchange<'_>) -> impl Opening<T>;
}

/// Checks `P` for a handler that takes the permit `T`, loading the row with a `State`.
pub async fn authorize<P, T: PermitFor<P> + 'static, State>(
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

/// A call that has passed the gate `G`, with the handler's other parameters.
pub struct Protected<T: AnyPermit, Rest, G> {
    passed: Passed<T::Permission>,
    /// The other parameters.
    pub rest: Rest,
    request: HttpRequest,
    gate: PhantomData<G>,
}

/// What a protected handler that is written to return `R` does return.
pub type Answered<R> = Either<R, HttpResponse>;

impl<T: AnyPermit + 'static, Rest: 'static, G> Protected<T, Rest, G> {
    /// The handler's body, if the call has nothing to spend. Else a future that spends, and runs it.
    #[inline]
    pub fn start<Body: Future<Output: Responder> + 'static>(
        self,
        handler: impl FnOnce(T, Rest) -> Body + 'static,
    ) -> Result<Body, impl Future<Output = HttpResponse>> {
        let Self { passed, rest, request, .. } = self;
        match passed.into_permit() {
            Ok(permit) => Ok(handler(permit, rest)),
            Err(passed) => Err(Finishing::new(
                Commitment::default(),
                on_this_thread,
                async move |commitment| {
                    let handler = async |permit| {
                        handler(permit, rest).await.respond_to(&request).map_into_boxed_body()
                    };
                    let succeeded = |response: &HttpResponse| response.status().as_u16() < 400;
                    let ran = passed.run(commitment, handler, succeeded).await;
                    ran.unwrap_or_else(|reply| Refused(reply).error_response())
                },
            )),
        }
    }
}

impl<T: AnyPermit + 'static, Rest: FromRequest + 'static, G: Gate<T> + 'static> FromRequest
    for Protected<T, Rest, G>
{
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, mut payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let mut passed = G::open(Exchange { request: &request, payload: &mut payload }).await?;
            if let Some(watch) = passed.watch() {
                payload = watched(payload, watch);
            }
            let rest = match Rest::from_request(&request, &mut payload).await {
                Ok(rest) => rest,
                Err(rejection) => {
                    passed.rejected();
                    return Err(rejection.into());
                }
            };
            if passed.is_stale() {
                refresh(&mut passed, &request).await?;
            }
            Ok(Self { passed, rest, request, gate: PhantomData })
        })
    }
}

async fn refresh<V: Policy>(
    passed: &mut Passed<impl Permission<Policy = V>>,
    request: &HttpRequest,
) -> Result<(), Refused> {
    let state = installed::<V>(request).map_err(|error| Refused::misconfigured(error, request))?;
    passed.refresh(state.handle()).await.map_err(Refused)
}
