//! The paths of the approver routes.

use permdock_core::Problem;

use super::exchange::Exchange;
use super::problems;
use crate::request::RequestId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Inbox,
    Pending,
    Mine,
    History,
    Get,
    Receipt,
    Approve,
    ApproveEach,
    Reject,
    Cancel,
    Repeat,
}

/// Method, path and endpoint. Fixed paths come first, for routers that match in order.
pub const ENDPOINTS: &[(&str, &str, Endpoint)] = &[
    ("GET", "/", Endpoint::Inbox),
    ("GET", "/pending", Endpoint::Pending),
    ("GET", "/mine", Endpoint::Mine),
    ("GET", "/history", Endpoint::History),
    ("POST", "/approve", Endpoint::ApproveEach),
    ("GET", "/{request_id}", Endpoint::Get),
    ("GET", "/{request_id}/receipt", Endpoint::Receipt),
    ("POST", "/{request_id}/approve", Endpoint::Approve),
    ("POST", "/{request_id}/reject", Endpoint::Reject),
    ("POST", "/{request_id}/cancel", Endpoint::Cancel),
    ("POST", "/{request_id}/repeat", Endpoint::Repeat),
];

pub(super) async fn request_id(exchange: &mut impl Exchange) -> Result<RequestId, Box<Problem>> {
    let last = exchange.parameters().await.and_then(|mut parameters| parameters.pop());
    last.and_then(|(_, id)| id.parse().ok()).ok_or_else(problems::not_found)
}
