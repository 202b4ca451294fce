//! The extractor for checks inside a handler.

use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use permdock_approvals::http::Guarded;
use permdock_core::Policy;

use crate::exchange::{Exchange, respond};
use crate::state::PermDockState;

permdock_approvals::http::define_guard!();
permdock_approvals::http::define_refused!();

impl<S: PermDockState<Policy = V>, V: Policy<Principal: Send + Sync>> FromRequestParts<S>
    for Guard<V>
{
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let mut exchange = Exchange { parts, body: &mut Body::empty(), state };
        Guarded::of(state.permdock(), &mut exchange).await.map(Self).map_err(Refused)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        respond(*self.0)
    }
}
