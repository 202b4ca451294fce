//! Mounts the AuthZEN endpoints.

use std::sync::Arc;

use actix_web::{HttpRequest, web};
use permdock_approvals::{ConfigError, Pdp};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::reply::{Refused, response};
use crate::router::Router;
use crate::routing::{Endpoint, MethodRouter};

/// The AuthZEN endpoints and their metadata document. Merge them into the root router.
///
/// Fails if the URL is not valid, no subject type is known, or two actions share a name.
pub fn authzen_routes<V: Policy>(pdp: Pdp<V, impl Sized>) -> Result<Router, ConfigError> {
    let service = Arc::new(pdp.into_service()?);
    Ok(service.routes().into_iter().fold(Router::new(), |router, (route, endpoint)| {
        let service = Arc::clone(&service);
        let handler = move |request: HttpRequest, payload: web::Payload| {
            let service = Arc::clone(&service);
            async move {
                let mut payload = payload.into_inner();
                let mut wired =
                    Exchange { request: &request, payload: &mut payload }.wired::<V>()?;
                let reply = service.serve(wired.state.handle(), &mut wired, endpoint).await;
                Ok::<_, Refused>(response(&reply))
            }
        };
        let handlers =
            MethodRouter(vec![Endpoint::new(route.method, route.access.into(), handler)]);
        router.route(&route.path, handlers)
    }))
}
