//! Mounts the route that tells a front end which buttons to show.

use axum::extract::{Request, State};
use permdock_approvals::Access;
use permdock_approvals::http::{LoadPage, serve_actions};
use permdock_core::Wildcard;

use crate::exchange::{Exchange, respond};
use crate::router::Router;
use crate::routing::MethodRouter;
use crate::state::PermDockState;

/// `GET /?id=…&id=…`, which gives a signed-in caller their [`Actions`](crate::Actions) on those rows.
///
/// `of` is the wildcard of a resource whose rows have a [`LoadMany`](crate::LoadMany). For every
/// action that takes no row, it is the policy's `All`. Nest the route under a prefix.
pub fn action_routes<S, W, Loader: 'static>(of: W) -> Router<S>
where
    S: PermDockState + Clone,
    W: Wildcard<Policy = S::Policy> + Copy + Send + Sync,
    W::Row: for<'a> LoadPage<Exchange<'a, S>, Loader> + Send + Sync,
{
    let handler = move |State(state): State<S>, request: Request| async move {
        let (mut parts, mut body) = request.into_parts();
        let mut exchange = Exchange { parts: &mut parts, body: &mut body, state: &state };
        respond(serve_actions::<W, _, Loader>(state.permdock(), &mut exchange, of).await)
    };
    Router::new().route("/", MethodRouter::own("GET", Access::Actions, handler))
}
