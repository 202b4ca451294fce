//! The extractor for checks inside a handler.

use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use permdock_approvals::http::{Guarded, Tape};
use permdock_core::Policy;

use crate::exchange::{Exchange, respond};
use crate::state::PermDockState;

type SharedBody = Tape<BodyDataStream>;

permdock_approvals::http::define_guard!(SharedBody);
permdock_approvals::http::define_refused!();

impl<S: PermDockState<Policy = V>, V: Policy<Principal: Send + Sync>> FromRequestParts<S>
    for Guard<V>
{
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let body = parts.extensions.get::<SharedBody>().cloned();
        body.iter().for_each(|body| body.keep(state.permdock()));
        let mut exchange = Exchange { parts, body: &mut Body::empty(), state };
        Guarded::of(state.permdock(), &mut exchange, body).await.map(Self).map_err(Refused)
    }
}

/// Extracts `Rest`, with the body shared between it and the guard that it includes.
pub struct WithGuard<Rest>(pub Rest);

/// Carries what axum infers.
pub struct Sharing<Via>(Via);

impl<S: Sync, Via, Rest: FromRequest<S, Via>> FromRequest<S, Sharing<Via>> for WithGuard<Rest> {
    type Rejection = Rest::Rejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, Rest::Rejection> {
        let (mut parts, body) = request.into_parts();
        let body = Tape::new(body.into_data_stream());
        parts.extensions.insert(body.clone());
        Rest::from_request(Request::from_parts(parts, Body::from_stream(body)), state)
            .await
            .map(Self)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        respond(*self.0)
    }
}
