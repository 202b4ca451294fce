//! The paths of the approver routes.

use permdock_core::Problem;

use super::exchange::Exchange;
use super::problems;
use crate::request::RequestId;

/// One of the approver routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// The page.
    Inbox,
    /// The requests that the caller may sign.
    Pending,
    /// The caller's own requests.
    Mine,
    /// The tenant's requests, for auditors.
    History,
    /// One request, which can be waited on.
    Get,
    /// Its signed verdict.
    Receipt,
    /// Signs it.
    Approve,
    /// Signs several.
    ApproveEach,
    /// Rejects it.
    Reject,
    /// Withdraws it.
    Cancel,
    /// Asks for its call again.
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
