//! Mounts the gate for tool calls.

use std::sync::Arc;

use axum::extract::{Request, State};
use permdock_agents::{Gate, GatedCall};
use permdock_approvals::Access;
use permdock_core::Permission;
use permdock_core::engine::OnCollectionWithInput;

use crate::exchange::{Exchange, respond};
use crate::router::Router;
use crate::routing::MethodRouter;
use crate::state::PermDockState;

/// `POST /gate`, which decides the tool calls of `permdock run`, `permdock hook` and other clients.
///
/// Merge it into the router that has the approver routes under `/approvals`.
pub fn gate_routes<S, P>(gate: Gate<P>) -> Router<S>
where
    S: PermDockState + Clone,
    P: Permission<Policy = S::Policy, Shape = OnCollectionWithInput, Input = GatedCall, Row: Sync>,
{
    let gate = Arc::new(gate);
    let handler = move |State(state): State<S>, request: Request| async move {
        let (mut parts, mut body) = request.into_parts();
        let mut exchange = Exchange { parts: &mut parts, body: &mut body, state: &state };
        respond(gate.serve(state.permdock(), &mut exchange).await)
    };
    Router::new().route("/gate", MethodRouter::own("POST", Access::of::<P>(), handler))
}
