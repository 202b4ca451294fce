//! Mounts the route that tells a front end which buttons to show.

use actix_web::HttpRequest;
use actix_web::dev::Payload;
use permdock_approvals::Access;
use permdock_approvals::http::{LoadPage, serve_actions};
use permdock_core::Wildcard;

use crate::exchange::{Exchange, Wired};
use crate::reply::{Refused, response};
use crate::router::Router;
use crate::routing::{Endpoint, MethodRouter};

/// `GET /?id=…&id=…`, which gives a signed-in caller their [`Actions`](crate::Actions) on those rows.
///
/// `of` is the wildcard of a resource whose rows have a [`LoadMany`](crate::LoadMany). For every
/// action that takes no row, it is the policy's `All`. Nest the route under a prefix.
pub fn action_routes<W, Loader: 'static>(of: W) -> Router
where
    W: Wildcard + Copy + Send + Sync,
    W::Row: for<'a> LoadPage<Wired<'a, W::Policy>, Loader>,
{
    let handler = move |request: HttpRequest| async move {
        let mut payload = Payload::None;
        let mut wired = Exchange { request: &request, payload: &mut payload }.wired()?;
        Ok::<_, Refused>(response(
            &serve_actions::<W, _, Loader>(wired.state.handle(), &mut wired, of).await,
        ))
    };
    Router::new()
        .route("/", MethodRouter(vec![Endpoint::new("GET", Access::Actions.into(), handler)]))
}
