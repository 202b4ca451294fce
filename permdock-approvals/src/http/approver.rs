//! The approver routes.

use serde::Deserialize;

use super::cross_site::refuse_cross_site;
use super::exchange::Exchange;
use super::flow::authenticate;
use super::input::read_json;
use super::problems::{self, Refused};
use super::reply::Reply;
use crate::handle::{Paging, PermDock};
use crate::refusal::RequestError;
use crate::request::RequestId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Pending,
    Mine,
    Get,
    Approve,
    Reject,
}

/// Method, path and endpoint. Fixed paths come first, for routers that match in order.
pub const ENDPOINTS: &[(&str, &str, Endpoint)] = &[
    ("GET", "/pending", Endpoint::Pending),
    ("GET", "/mine", Endpoint::Mine),
    ("GET", "/{request_id}", Endpoint::Get),
    ("POST", "/{request_id}/approve", Endpoint::Approve),
    ("POST", "/{request_id}/reject", Endpoint::Reject),
];

#[derive(Deserialize)]
struct VerdictBody {
    note: Option<String>,
}

pub async fn serve<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
    endpoint: Endpoint,
) -> Reply {
    let reply = try_serve(permdock, exchange, endpoint).await;
    reply.unwrap_or_else(|problem| Reply::problem(*problem, exchange.path()))
}

async fn try_serve<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
    endpoint: Endpoint,
) -> Result<Reply, Refused> {
    let settings = &permdock.shared;
    let refuse = |error| problems::request_error(error, &settings.challenge);
    let subject = authenticate(permdock, exchange).await?;
    if subject.principal().is_none() {
        return Err(refuse(RequestError::Anonymous));
    }
    let reply = match endpoint {
        Endpoint::Pending | Endpoint::Mine => {
            let paging = paging(exchange.query()).map_err(refuse)?;
            let page = match endpoint {
                Endpoint::Pending => permdock.pending(&subject, paging).await,
                _ => permdock.mine(&subject, paging).await,
            };
            Reply::json(200, &page.map_err(refuse)?)
        }
        Endpoint::Get => {
            let id = request_id(exchange).await?;
            Reply::json(200, &permdock.request(&subject, id).await.map_err(refuse)?)
        }
        Endpoint::Approve | Endpoint::Reject => {
            refuse_cross_site(exchange, &settings.trusted_origins)?;
            let id = request_id(exchange).await?;
            let (VerdictBody { note }, _) =
                read_json(exchange, settings.body_limit, Some("{}")).await?;
            let request = match endpoint {
                Endpoint::Approve => permdock.approve(&subject, id, note.as_deref()).await,
                _ => permdock.reject(&subject, id, note.as_deref()).await,
            };
            Reply::json(200, &request.map_err(refuse)?)
        }
    };
    Ok(reply)
}

async fn request_id(exchange: &mut impl Exchange) -> Result<RequestId, Refused> {
    let last = exchange.parameters().await.and_then(|mut parameters| parameters.pop());
    last.and_then(|(_, id)| id.parse().ok()).ok_or_else(problems::not_found)
}

fn paging(query: &str) -> Result<Paging, RequestError> {
    let mut paging = Paging::default();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        match name.as_ref() {
            "limit" => paging.limit = value.parse().or(Err(Paging::BAD_LIMIT))?,
            "cursor" => paging.cursor = Some(value.parse().or(Err(Paging::BAD_CURSOR))?),
            _ => {}
        }
    }
    Ok(paging)
}
