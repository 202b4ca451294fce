//! What a request adds to a call's token: all that its handler could read from path, query or body.

use bytes::Bytes;
use permdock_core::Problem;
use permdock_core::engine::{Bindable, canonical_text};

use super::body::announced_length;
use super::cross_site::is_same_origin;
use super::exchange::{BodyError, Exchange};
use super::input::is_json;
use super::multipart::without_boundary;
use super::problems::not_found;
use crate::flow::{Envelope, Extras, Presented};
use crate::http_settings::BodyLimits;

/// The position of the row's id among the path parameters, and the id as the row spells it.
pub(super) type RowId = (usize, String);

/// Joins what the path and the query add to a token with what the body does.
pub(super) fn envelope(
    presented: Presented,
    address: String,
    mut target: Extras,
    body: Extras,
) -> Envelope {
    let parts = match body.as_slice() {
        [(name, bytes), (label, kind)] if name == "body" && label == "content-type" => {
            without_boundary(kind, bytes)
        }
        _ => None,
    };
    let (bound, former) = match parts {
        Some(parts) => (parts, Some(body)),
        None => (body, None),
    };
    let former_extras = former.map(|body| target.iter().cloned().chain(body).collect());
    target.extend(bound);
    Envelope {
        presented,
        extras: target,
        former_extras,
        address: Some(address),
        ..Envelope::default()
    }
}

/// The path parameters in route order, then the query.
pub(super) async fn target_extras(exchange: &mut impl Exchange) -> Result<Extras, Box<Problem>> {
    let parameters = exchange.parameters().await.ok_or_else(not_found)?.into_iter();
    let mut extras: Extras =
        parameters.map(|(name, value)| (format!("path:{name}"), value.into_bytes())).collect();
    if !exchange.is_routed() {
        // The service behind the check will choose what to do by method and path, so both are
        // bound.
        extras.push(("target".to_owned(), [exchange.method(), exchange.path()].join(" ").into()));
    }
    let query = Vec::from_iter(exchange.query().split('&').filter(|pair| token_in(pair).is_none()));
    if !matches!(query[..], [] | [""]) {
        extras.push(("query".to_owned(), query.join("&").into()));
    }
    Ok(extras)
}

/// The path and query, as the client sent them.
pub(super) fn address(exchange: &impl Exchange) -> String {
    match exchange.query() {
        "" => exchange.path().to_owned(),
        query => format!("{}?{query}", exchange.path()),
    }
}

/// Removes the path parameter that holds the row's id, which the token binds anyway. One that
/// spells the id differently, such as `007`, stays, since the handler can read it.
pub(super) fn drop_row_id(extras: &mut Extras, row_id: Option<&RowId>) {
    if let Some((position, id)) = row_id
        && extras.get(*position).is_some_and(|(_, value)| value == id.as_bytes())
    {
        extras.remove(*position);
    }
}

/// What the headers say of a body that is not read as a declared input.
#[derive(Clone, Debug)]
pub(super) struct BodyHead {
    announced: Option<u64>,
    /// What follows the headers is the socket itself, and has no end to wait for.
    is_websocket: bool,
    /// The headers that say how to read it.
    labels: Extras,
}

impl BodyHead {
    pub(super) fn of(exchange: &impl Exchange) -> Self {
        let announced = announced_length(exchange);
        let is_framed = announced.is_some_and(|length| length > 0)
            || exchange.header("transfer-encoding").is_some();
        let upgrades =
            exchange.header("upgrade").is_some_and(|to| to.eq_ignore_ascii_case(b"websocket"));
        let mut labels = Extras::new();
        for name in ["content-type", "content-encoding"] {
            labels.extend(exchange.headers(name).map(|value| (name.to_owned(), value.to_vec())));
        }
        Self {
            announced,
            is_websocket: upgrades && exchange.method() == "GET" && !is_framed,
            labels,
        }
    }

    /// The body's bytes, with its labels.
    pub(super) async fn extras(
        &self,
        limits: BodyLimits,
        reading: impl Future<Output = Result<Bytes, BodyError>>,
    ) -> Result<Extras, Box<Problem>> {
        if self.is_websocket {
            return Ok(vec![("upgrade".to_owned(), b"websocket".to_vec())]);
        }
        let body = limits.read(self.announced, reading).await?;
        if body.is_empty() {
            return Ok(Extras::new());
        }
        Ok([("body".to_owned(), body.into())].into_iter().chain(self.labels.clone()).collect())
    }
}

/// Beside an input, a JSON body is bound as a declared one is: in canonical form. It adds nothing
/// if it is the input as that serialises.
pub(super) fn beside_input(body: Extras, input: &impl Bindable) -> Extras {
    let sent = match body.as_slice() {
        [(_, body), (label, kind)] if label == "content-type" && is_json(kind) => {
            canonical_text(body).ok()
        }
        _ => None,
    };
    let Some(sent) = sent else {
        return body;
    };
    let mut own = Vec::new();
    if input.write_canonical(&mut own).is_ok() && own == sent {
        return Extras::new();
    }
    vec![("json".to_owned(), sent)]
}

/// The token in the request's header or, since a page's form can set no header, in its query.
pub fn presented(exchange: &impl Exchange) -> Presented {
    let in_query = exchange.query().split('&').filter_map(token_in);
    // Unlike a header, a query can be sent by a link or by another site's page.
    let is_own_form = || exchange.method() == "POST" && is_same_origin(exchange);
    let in_query = in_query.map(|token| if is_own_form() { token.as_bytes() } else { b"" });
    let mut tokens = exchange.headers("permdock-approval").chain(in_query);
    let Some(first) = tokens.next() else {
        return Presented::Nothing;
    };
    match str::from_utf8(first).ok().and_then(|text| text.parse().ok()) {
        Some(token) if tokens.next().is_none() => Presented::Token(token),
        _ => Presented::Garbage,
    }
}

fn token_in(pair: &str) -> Option<&str> {
    pair.strip_prefix("permdock-approval=")
}
