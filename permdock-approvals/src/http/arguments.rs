//! What a request adds to a call's token: all that its handler could read from path, query or body.

use super::exchange::Exchange;
use super::input::{announced_length, check_length};
use super::problems::{Refused, bad_body, not_found};
use crate::handle::Presented;

/// The position of the row's id among the path parameters, and the id as the row spells it.
pub(super) type RowId = (usize, String);

/// Names and values. A plain call has none, and therefore the same token as in process.
pub(super) type Extras = Vec<(String, Vec<u8>)>;

/// The path parameters in route order, then the query.
pub(super) async fn target_extras(exchange: &mut impl Exchange) -> Result<Extras, Refused> {
    let parameters = exchange.parameters().await.ok_or_else(not_found)?.into_iter();
    let mut extras: Extras =
        parameters.map(|(name, value)| (format!("path:{name}"), value.into_bytes())).collect();
    if !exchange.is_routed() {
        // Whatever lies behind the check has yet to pick an action by these two.
        extras.push(("target".to_owned(), [exchange.method(), exchange.path()].join(" ").into()));
    }
    if !exchange.query().is_empty() {
        extras.push(("query".to_owned(), exchange.query().into()));
    }
    Ok(extras)
}

/// The row's own id is bound already. Another spelling of it stays, since the handler can read it.
pub(super) fn drop_row_id(extras: &mut Extras, row_id: Option<&RowId>) {
    if let Some((position, id)) = row_id
        && extras.get(*position).is_some_and(|(_, value)| value == id.as_bytes())
    {
        extras.remove(*position);
    }
}

/// A body that the permission does not declare, with what says how to read it.
pub(super) async fn body_extras(
    exchange: &mut impl Exchange,
    limit: usize,
) -> Result<Extras, Refused> {
    let mut extras = Extras::new();
    let is_framed = announced_length(exchange).is_some_and(|length| length > 0)
        || exchange.header("transfer-encoding").is_some();
    if let Some(protocol) =
        exchange.header("upgrade").filter(|protocol| protocol.eq_ignore_ascii_case(b"websocket"))
        && exchange.method() == "GET"
        && !is_framed
    {
        // What follows the headers is the socket itself, and has no end to wait for.
        extras.push(("upgrade".to_owned(), protocol.to_ascii_lowercase()));
        return Ok(extras);
    }
    check_length(exchange, limit)?;
    let body = exchange.body(limit).await.map_err(|error| bad_body(error, limit))?;
    if !body.is_empty() {
        extras.push(("body".to_owned(), body.into()));
        for name in ["content-type", "content-encoding"] {
            extras.extend(exchange.headers(name).map(|value| (name.to_owned(), value.to_vec())));
        }
    }
    Ok(extras)
}

pub(super) fn presented(exchange: &impl Exchange) -> Presented {
    let mut headers = exchange.headers("permdock-approval");
    let Some(first) = headers.next() else {
        return Presented::Nothing;
    };
    match str::from_utf8(first).ok().and_then(|text| text.parse().ok()) {
        Some(token) if headers.next().is_none() => Presented::Token(token),
        _ => Presented::Garbage,
    }
}
