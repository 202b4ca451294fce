//! The one parameter that `#[protect]` folds a handler's parameters into.
//!
//! actix-web polls all of a handler's extractors at once, so a guard among them would be no gate.
//! This one only takes the request. The check and the other extractors run in the handler's own
//! future, which actix-web has boxed already.

use std::future::{Ready, ready};
use std::marker::PhantomData;

use crate::state::{AnyState, installed};
use actix_web::body::BoxBody;
use actix_web::dev::Payload;
use actix_web::rt::task::yield_now;
use actix_web::{FromRequest, HttpMessage, HttpRequest, HttpResponse, Responder, ResponseError};
use permdock_approvals::flow::{
    Commitment, Fetch, Finishing, aside, authenticate, grant_outright, may_spend, on_this_thread,
};
use permdock_approvals::http::{
    self, Answers, DeserializeOwned, Left, Passed, PermitFor, check_request,
    refuse_inside_asking_layer,
};
use permdock_core::{Permission, Subject};

use crate::exchange::Wired;
use crate::reply::Refused;
use crate::watched::watched;

/// A call to a handler that needs `P`, and that takes the permit `T` and the parameters `Rest`.
/// `Inside` is the `guard` list.
pub struct Protected<T, Rest, P, Inside> {
    request: HttpRequest,
    payload: Payload,
    handler: PhantomData<fn(T, Rest, P, Inside)>,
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

impl<T, Rest: FromRequest, P, Inside> FromRequest for Protected<T, Rest, P, Inside> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    #[inline]
    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Ok(Self { request: request.clone(), payload: payload.take(), handler: PhantomData }))
    }
}

impl<T, Rest, P, Inside> Protected<T, Rest, P, Inside> {
    /// Gives the macro's compile-time checks the other parameters' types. It never calls them.
    #[inline(always)]
    pub fn type_check(&self, _checks: impl FnOnce(&Rest)) {}
}

impl<T, Rest, P, Inside> Protected<T, Rest, P, Inside>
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
        let (request, payload) = (&self.request, &mut self.payload);
        let state = match begin::<P>(request) {
            Ok(state) => state,
            Err(refused) => return rejection(refused),
        };
        // What lives across an `await` here is copied for every call. So all but an outright grant
        // goes on in a box.
        let permit = 'outright: {
            let rest = {
                let caller = match const { may_spend::<P>() }
                    .then(|| request.extensions_mut().remove())
                    .flatten()
                {
                    // Middleware that checked the same permission has spent the call already.
                    Some(left) => Caller::Behind(left),
                    None => match authenticate(state.handle(), state.authenticate(request)).await {
                        Ok(subject) => {
                            let mut answers = Answers::default();
                            match grant_outright::<P>(state.handle(), subject, &mut answers) {
                                Ok(authorized) => {
                                    break 'outright T::from_authorized(authorized, None);
                                }
                                Err(subject) => Caller::Unchecked(subject, answers),
                            }
                        }
                        Err(outage) => {
                            return rejection(Refused(
                                http::Responder::of(
                                    state.handle(),
                                    &Wired { request, payload, state },
                                )
                                .refuse(outage.into()),
                            ));
                        }
                    },
                };
                aside(|| Self::check_and_run::<State, _>(request, payload, state, caller, handler))
            };
            return rest.await;
        };
        let running = match Rest::from_request(request, payload).await {
            Ok(rest) => handler(permit, rest),
            Err(error) => return rejection(error),
        };
        Answered::Returned(running.await)
    }

    async fn check_and_run<State, Body: Future<Output: Responder> + 'static>(
        request: &HttpRequest,
        payload: &mut Payload,
        state: &dyn AnyState<P::Policy>,
        caller: Caller<P>,
        handler: impl FnOnce(T, Rest) -> Body + 'static,
    ) -> Answered<Body::Output>
    where
        P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
    {
        let passed = match caller {
            Caller::Behind(left) => Passed::behind::<T>(left, request.path()),
            Caller::Unchecked(subject, answers) => {
                let mut wired = Wired { request, payload, state };
                if wired.may_look_held_back::<P>() {
                    yield_now().await;
                }
                check_request::<P, _, State>(state.handle(), &mut wired, subject, answers, false)
                    .await
            }
        };
        let mut passed = match passed {
            Ok(passed) => passed,
            Err(reply) => return rejection(Refused(reply)),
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
            && let Err(reply) = passed.refresh(state.handle()).await
        {
            return rejection(Refused(reply));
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

/// How far a call has come that was not granted outright.
enum Caller<P: Permission> {
    Behind(Left<P>),
    Unchecked(Subject<P::Policy>, Answers),
}

/// The installed state, unless the app is wired wrongly for a check of `P`.
#[inline(always)]
fn begin<P: Permission>(request: &HttpRequest) -> Result<&dyn AnyState<P::Policy>, Refused> {
    let state = installed(request).map_err(|error| Refused::misconfigured(error, request))?;
    let wired = Wired { request, payload: &mut Payload::None, state };
    match refuse_inside_asking_layer::<P>(state.handle(), &wired) {
        Ok(()) => Ok(state),
        Err(error) => {
            Err(Refused(http::Responder::of(state.handle(), &wired).refuse(error.into())))
        }
    }
}

pub(crate) fn succeeded(response: &HttpResponse, was_refused: bool) -> bool {
    http::is_success(response.status().as_u16(), was_refused)
}

/// The answer that actix-web gives for an extractor's error.
#[cold]
pub(crate) fn rejection<R>(error: impl Into<actix_web::Error>) -> Answered<R> {
    Answered::Response(Box::new(HttpResponse::from_error(error)))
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
        let ran = passed.run(commitment, handler, succeeded).await;
        ran.unwrap_or_else(|reply| Refused(reply).error_response())
    })
}
