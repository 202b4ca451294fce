//! Mounts the approver routes.

use actix_web::{HttpRequest, ResponseError, web};
use permdock_approvals::Access;
use permdock_approvals::http::{ENDPOINTS, serve};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::reply::Refused;
use crate::router::Router;
use crate::routing::{Endpoint, MethodRouter};

/// The inbox, and the JSON routes through which people answer the requests of the policy `V`.
///
/// Nest them under a prefix. They go into a plain `App` as any [`Router`] does.
pub fn approval_routes<V: Policy>() -> Router {
    ENDPOINTS.iter().fold(Router::new(), |router, &(method, path, endpoint)| {
        let handler = move |request: HttpRequest, payload: web::Payload| async move {
            let mut payload = payload.into_inner();
            let mut wired = Exchange { request: &request, payload: &mut payload }.wired::<V>()?;
            let reply = serve(wired.state.handle(), &mut wired, endpoint).await;
            Ok::<_, Refused>(Refused(Box::new(reply)).error_response())
        };
        router.route(path, MethodRouter(vec![Endpoint::new(method, Access::Approvals, handler)]))
    })
}
