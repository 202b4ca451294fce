//! Mounts the approver routes.

use actix_web::{HttpRequest, web};
use permdock_approvals::Access;
use permdock_approvals::http::{ENDPOINTS, serve};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::long_poll::respond;
use crate::reply::Refused;
use crate::router::Router;
use crate::routing::{Endpoint, MethodRouter};

/// The inbox, and the JSON routes through which people answer the requests of the policy `V`.
///
/// Nest them under a prefix. In a plain `App`, give a scope their [`config`](Router::config).
pub fn approval_routes<V: Policy>() -> Router {
    ENDPOINTS.iter().fold(Router::new(), |router, &(method, path, endpoint)| {
        let handler = move |request: HttpRequest, payload: web::Payload| async move {
            let (own, mut payload) = (request.clone(), payload.into_inner());
            let serving = async move {
                match (Exchange { request: &own, payload: &mut payload }).wired::<V>() {
                    Ok(mut wired) => serve(wired.state.handle(), &mut wired, endpoint).await,
                    Err(Refused(refused)) => refused.reply,
                }
            };
            respond(&request, Box::pin(serving)).await
        };
        router.route(
            path,
            MethodRouter(vec![Endpoint::new(method, Access::Approvals.into(), handler)]),
        )
    })
}
