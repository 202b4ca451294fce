//! The extractor of an `#[observe]` handler.

use std::marker::PhantomData;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::Observed;
use permdock_approvals::flow::{Fetch, Watching};
use permdock_approvals::http::{DeserializeOwned, Loaded, Tape, conclude, observe};
use permdock_core::Permission;
use permdock_core::engine::has_input;

use crate::exchange::Exchange;
use crate::protected::{Answered, Inferred};
use crate::state::PermDockState;

/// A call on which `P` has been decided, with the handler's parameters.
pub struct Observing<P, Rest> {
    watching: Watching,
    rest: Rest,
    permission: PhantomData<fn(P)>,
}

impl<S, P, Rest, State, Via> FromRequest<S, Inferred<State, Via>> for Observing<P, Rest>
where
    S: PermDockState,
    P: Permission<Policy = S::Policy, Row: Sync, Input: DeserializeOwned + Send + Sync>,
    P::Shape: for<'a> Fetch<P, Exchange<'a, S>, State>,
    Loaded<P>: Send + Sync,
    Rest: FromRequest<S, Via>,
{
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let (mut parts, mut body) = request.into_parts();
        let tape =
            has_input::<P>().then(|| Tape::new(std::mem::take(&mut body).into_data_stream()));
        body = tape.clone().map_or(body, Body::from_stream);
        let mut exchange = Exchange { parts: &mut parts, body: &mut body, state };
        let watching = observe::<P, _, State>(state.permdock(), &mut exchange, tape).await;
        match Rest::from_request(Request::from_parts(parts, body), state).await {
            Ok(rest) => Ok(Self { watching, rest, permission: PhantomData }),
            // The app's own extractors may be where its old checks are.
            Err(rejection) => Err(concluded(watching, rejection)),
        }
    }
}

impl<P, Rest> Observing<P, Rest> {
    /// Runs the handler's body, and records the decision with how that has ended.
    pub async fn serve<Body: Future<Output: IntoResponse>>(
        self,
        handler: impl FnOnce(Observed, Rest) -> Body,
    ) -> Answered<Body::Output> {
        let output = handler(self.watching.observed.clone(), self.rest).await;
        Answered::Right(concluded(self.watching, output))
    }
}

fn concluded(watching: Watching, answer: impl IntoResponse) -> Response {
    let response = answer.into_response();
    conclude(watching, response.status().as_u16());
    response
}
