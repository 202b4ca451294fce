//! Mounts the gate for tool calls.

use std::sync::Arc;

use actix_web::{HttpRequest, web};
use permdock_agents::{Gate, GatedCall};
use permdock_approvals::Access;
use permdock_core::Permission;
use permdock_core::engine::OnCollectionWithInput;

use crate::exchange::Exchange;
use crate::reply::{Refused, response};
use crate::router::Router;
use crate::routing::{Endpoint, MethodRouter};

/// `POST /gate`, which decides the tool calls of `permdock run`, `permdock hook` and other clients.
///
/// Merge it into the router that has the approver routes under `/approvals`.
pub fn gate_routes<P>(gate: Gate<P>) -> Router
where
    P: Permission<Shape = OnCollectionWithInput, Input = GatedCall, Row: Sync>,
{
    let gate = Arc::new(gate);
    let handler = move |request: HttpRequest, payload: web::Payload| {
        let gate = Arc::clone(&gate);
        async move {
            let mut payload = payload.into_inner();
            let mut wired =
                Exchange { request: &request, payload: &mut payload }.wired::<P::Policy>()?;
            let reply = gate.serve(wired.state.handle(), &mut wired).await;
            Ok::<_, Refused>(response(&reply))
        }
    };
    let handlers = MethodRouter(vec![Endpoint::new("POST", Access::of::<P>().into(), handler)]);
    Router::new().route("/gate", handlers)
}
