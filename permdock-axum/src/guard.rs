//! The extractor for checks inside a handler.

use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use permdock_approvals::flow::{Commitment, Finishing, on_any_thread};
use permdock_approvals::http::{GuardShare, Guarded};
use permdock_core::Policy;

use crate::exchange::{Exchange, respond};
use crate::state::PermDockState;

type Share = GuardShare<BodyDataStream>;

permdock_approvals::http::define_guard!(BodyDataStream);
permdock_approvals::http::define_refused!();

impl<S: PermDockState<Policy = V>, V: Policy<Principal: Send + Sync>> FromRequestParts<S>
    for Guard<V>
{
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let share = parts.extensions.get::<Share>().cloned();
        share.iter().for_each(|share| share.body.keep(state.permdock()));
        let mut exchange = Exchange { parts, body: &mut Body::empty(), state };
        Guarded::of(state.permdock(), &mut exchange, share).await.map(Self).map_err(Refused)
    }
}

/// Extracts `Rest`, with the body shared between it and the guard that it includes.
pub struct WithGuard<Rest> {
    /// The handler's parameters.
    pub rest: Rest,
    commitment: Commitment,
}

impl<Rest> WithGuard<Rest> {
    /// Runs the handler's body, to its end once the guard has spent an approval.
    pub fn run<T, Body: Future + Send + 'static>(
        self,
        permit: T,
        handler: impl FnOnce(T, Rest) -> Body,
    ) -> Finishing<Body> {
        Finishing::new(self.commitment, on_any_thread, |_| handler(permit, self.rest))
    }
}

/// Carries what axum infers.
pub struct Sharing<Via>(Via);

impl<S: Sync, Via, Rest: FromRequest<S, Via>> FromRequest<S, Sharing<Via>> for WithGuard<Rest> {
    type Rejection = Rest::Rejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, Rest::Rejection> {
        let (mut parts, body) = request.into_parts();
        let share = Share::new(body.into_data_stream());
        parts.extensions.insert(share.clone());
        let Share { body, commitment } = share;
        let rest =
            Rest::from_request(Request::from_parts(parts, Body::from_stream(body)), state).await?;
        Ok(Self { rest, commitment })
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        respond(*self.0)
    }
}
