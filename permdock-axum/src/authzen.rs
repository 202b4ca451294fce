//! Mounts the AuthZEN endpoints.

use std::sync::Arc;

use axum::extract::{Request, State};
use permdock_approvals::{ConfigError, Pdp};

use crate::exchange::{Exchange, respond};
use crate::router::Router;
use crate::routing::MethodRouter;
use crate::state::PermDockState;

/// The AuthZEN endpoints and their metadata document. Merge them into the root router.
///
/// Fails if the URL is not valid, no subject type is known, or two actions share a name.
pub fn authzen_routes<S: PermDockState + Clone>(
    pdp: Pdp<S::Policy, impl Sized>,
) -> Result<Router<S>, ConfigError> {
    let service = Arc::new(pdp.into_service()?);
    Ok(service.routes().into_iter().fold(Router::new(), |router, (route, endpoint)| {
        let service = Arc::clone(&service);
        let handler = move |State(state): State<S>, request: Request| async move {
            let (mut parts, mut body) = request.into_parts();
            let mut exchange = Exchange { parts: &mut parts, body: &mut body, state: &state };
            respond(service.serve(state.permdock(), &mut exchange, endpoint).await)
        };
        router.route(&route.path, MethodRouter::own(route.method, route.access, handler))
    }))
}
