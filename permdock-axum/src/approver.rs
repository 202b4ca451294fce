//! Mounts the approver routes.

use axum::extract::{Request, State};
use permdock_approvals::Access;
use permdock_approvals::http::{ENDPOINTS, serve};

use crate::exchange::{Exchange, respond};
use crate::router::Router;
use crate::routing::MethodRouter;
use crate::state::PermDockState;

/// The inbox, and the JSON routes through which people list, read and answer requests.
///
/// Nest them under a prefix. For a plain `axum::Router`, call `.into()` on them first.
pub fn approval_routes<S: PermDockState + Clone>() -> Router<S> {
    ENDPOINTS.iter().fold(Router::new(), |router, &(method, path, endpoint)| {
        let handler = move |State(state): State<S>, request: Request| async move {
            let (mut parts, mut body) = request.into_parts();
            let mut exchange = Exchange { parts: &mut parts, body: &mut body, state: &state };
            respond(serve(state.permdock(), &mut exchange, endpoint).await)
        };
        router.route(path, MethodRouter::own(method, Access::Approvals, handler))
    })
}
