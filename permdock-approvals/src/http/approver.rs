//! The approver routes.

use std::time::Duration;

use permdock_core::{Problem, Subject};
use serde::Deserialize;
use serde_json::json;

use super::cross_site::refuse_cross_site;
use super::endpoint::{Endpoint, request_id};
use super::exchange::Exchange;
use super::inbox::{self, Inbox};
use super::input::read_json;
use super::problems;
use super::query::{paging, wait};
use super::reply::Reply;
use super::responder::Responder;
use crate::flow::authenticate;
use crate::handle::{LONGEST_WAIT, Refusal};
use crate::handle::{PermDock, RequestError};
use crate::request::RequestId;
use crate::request::Status;

/// A wait that lasts longer is a long poll, whose client may well hang up.
const SHORT_WAIT: Duration = Duration::from_secs(3);

/// An unknown member is refused, or a misnamed note would be lost from a verdict that stands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VerdictBody {
    note: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BatchBody {
    ids: Vec<RequestId>,
    note: Option<String>,
}

/// Answers a request to one of the approver routes, as JSON or as a page of the inbox.
pub async fn serve<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
    endpoint: Endpoint,
) -> Reply {
    let is_form = inbox::is_form(exchange);
    let reply = async {
        let subject =
            authenticate(permdock, exchange.subject()).await.map_err(problems::unavailable)?;
        if subject.principal().is_none() {
            if endpoint == Endpoint::Inbox {
                // Only the app knows where its sign-in page is.
                let reply = Responder::of(permdock, exchange).refuse(Refusal::Anonymous).reply;
                if (300..400).contains(&reply.status) {
                    return Ok(reply);
                }
            }
            return Err(problems::request_error(
                RequestError::Anonymous,
                &permdock.shared.http.challenge,
            ));
        }
        if exchange.method() == "POST" {
            refuse_cross_site(exchange, &permdock.shared.http.trusted_origins, "answer requests")?;
        }
        if is_form {
            let home = inbox::home(exchange, endpoint);
            return Inbox { permdock, subject: &subject, home }.submit(exchange, endpoint).await;
        }
        answer(permdock, exchange, &subject, endpoint).await
    };
    reply.await.unwrap_or_else(|problem: Box<Problem>| {
        if is_form || endpoint == Endpoint::Inbox {
            inbox::problem(*problem, inbox::home(exchange, endpoint))
        } else {
            Reply::problem(*problem, exchange.path())
        }
    })
}

async fn answer<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
    subject: &Subject<X::Policy>,
    endpoint: Endpoint,
) -> Result<Reply, Box<Problem>> {
    let limits = permdock.shared.http.body_limits;
    let refuse = |error| problems::request_error(error, &permdock.shared.http.challenge);
    let ok = |request| Reply::json(200, &request);
    let reply = match endpoint {
        Endpoint::Inbox => {
            let (home, query) = (inbox::home(exchange, endpoint), exchange.query().to_owned());
            return Inbox { permdock, subject, home }.show(&query).await;
        }
        Endpoint::Pending | Endpoint::Mine | Endpoint::History => {
            let paging = paging(exchange.query()).map_err(refuse)?;
            let page = match endpoint {
                Endpoint::Pending => permdock.pending(subject, paging).await,
                Endpoint::Mine => permdock.mine(subject, paging).await,
                _ => permdock.history(subject, paging).await,
            };
            page.map(|page| Reply::json(200, &page))
        }
        Endpoint::Get => {
            let (id, longest) =
                (request_id(exchange).await?, wait(exchange.query()).map_err(refuse)?);
            let longest = longest.unwrap_or(Duration::ZERO);
            match permdock.wait(subject, id, longest.min(SHORT_WAIT)).await {
                Ok(request) if request.status == Status::Pending && longest > SHORT_WAIT => {
                    exchange.is_held(ok(request));
                    permdock.wait(subject, id, longest.min(LONGEST_WAIT) - SHORT_WAIT).await.map(ok)
                }
                ended => ended.map(ok),
            }
        }
        Endpoint::Receipt => permdock
            .receipt(subject, request_id(exchange).await?)
            .await
            .map(|receipt| Reply::json(200, &json!({ "receipt": receipt }))),
        Endpoint::Approve | Endpoint::Reject => {
            let id = request_id(exchange).await?;
            let (VerdictBody { note }, _) = read_json(exchange, limits, Some("{}")).await?;
            match endpoint {
                Endpoint::Approve => permdock.approve(subject, id, note.as_deref()).await.map(ok),
                _ => permdock.reject(subject, id, note.as_deref()).await.map(ok),
            }
        }
        Endpoint::ApproveEach => {
            let (BatchBody { ids, note }, _) = read_json(exchange, limits, None).await?;
            let results =
                permdock.approve_each(subject, &ids, note.as_deref()).await.map_err(refuse)?;
            let results = ids.iter().zip(results).map(|(id, result)| match result {
                Ok(request) => json!({ "id": id, "request": request }),
                Err(error) => json!({ "id": id, "problem": refuse(error) }),
            });
            Ok(Reply::json(200, &json!({ "results": Vec::from_iter(results) })))
        }
        Endpoint::Cancel => permdock.cancel(subject, request_id(exchange).await?).await.map(ok),
        Endpoint::Repeat => permdock
            .repeat(subject, request_id(exchange).await?)
            .await
            .map(|request| Reply::json(201, &request)),
    };
    reply.map_err(refuse)
}
