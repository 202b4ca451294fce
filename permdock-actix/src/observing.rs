//! The parameter of an `#[observe]` handler.

use std::future::{Ready, ready};
use std::marker::PhantomData;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest, HttpResponse, Responder};
use permdock_approvals::Observed;
use permdock_approvals::flow::Fetch;
use permdock_approvals::http::{DeserializeOwned, Tape, conclude, observe};
use permdock_core::Permission;
use permdock_core::engine::has_input;

use crate::exchange::{Exchange, Wired};
use crate::protected::Answered;

/// A call on which `P` is observed, to a handler with the parameters `Rest`.
pub struct Observing<P, Rest> {
    request: HttpRequest,
    payload: Payload,
    handler: PhantomData<fn(P, Rest)>,
}

impl<P, Rest> FromRequest for Observing<P, Rest> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Ok(Self { request: request.clone(), payload: payload.take(), handler: PhantomData }))
    }
}

impl<P: Permission<Input: DeserializeOwned>, Rest: FromRequest> Observing<P, Rest> {
    /// Decides the call, runs the handler whatever the outcome, and records both.
    pub async fn serve<State, Body: Future<Output: Responder>>(
        self,
        handler: impl FnOnce(Observed, Rest) -> Body,
    ) -> Answered<Body::Output>
    where
        P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
    {
        let Self { request, mut payload, .. } = self;
        let tape = has_input::<P>().then(|| Tape::new(payload.take()));
        if let Some(tape) = tape.clone() {
            payload = Payload::Stream { payload: Box::pin(tape) };
        }
        // If PermDock is not installed, that is logged, and the call goes on like any other.
        let watching = match (Exchange { request: &request, payload: &mut payload }).wired() {
            Ok(mut wired) => {
                Some(observe::<P, _, State>(wired.state.handle(), &mut wired, tape).await)
            }
            Err(_) => None,
        };
        let observed =
            watching.as_ref().map(|watching| watching.observed.clone()).unwrap_or_default();
        let response = match Rest::from_request(&request, &mut payload).await {
            Ok(rest) => handler(observed, rest).await.respond_to(&request).map_into_boxed_body(),
            // The app's own extractors may be where its old checks are.
            Err(error) => HttpResponse::from_error(error),
        };
        if let Some(watching) = watching {
            conclude(watching, response.status().as_u16());
        }
        Answered::Response(Box::new(response))
    }
}
