//! The query parameters of the approver routes.

use std::num::IntErrorKind;
use std::time::Duration;

use crate::handle::{Paging, RequestError};

pub(super) fn parameter(query: &str, name: &str) -> Option<String> {
    form_urlencoded::parse(query.as_bytes())
        .filter(|(found, _)| found == name)
        .last()
        .map(|(_, value)| value.into_owned())
}

pub(super) fn paging(query: &str) -> Result<Paging, RequestError> {
    let limit = parameter(query, "limit")
        .map(|limit| limit.parse().or(Err(Paging::BAD_LIMIT)))
        .transpose()?;
    let cursor = parameter(query, "cursor")
        .map(|cursor| cursor.parse().or(Err(Paging::BAD_CURSOR)))
        .transpose()?;
    let newest_first = match parameter(query, "order").as_deref() {
        None | Some("oldest") => false,
        Some("newest") => true,
        Some(_) => {
            return Err(RequestError::Invalid {
                name: "order",
                problem: "must be `oldest` or `newest`",
            });
        }
    };
    Ok(Paging { limit: limit.unwrap_or(Paging::default().limit), cursor, newest_first })
}

/// Any whole number of seconds, clamped to between 1 and 900.
pub(super) fn wait(query: &str) -> Result<Option<Duration>, RequestError> {
    let Some(seconds) = parameter(query, "wait") else {
        return Ok(None);
    };
    let seconds = match seconds.parse::<i32>().map_err(|error| *error.kind()) {
        Ok(seconds) => seconds,
        Err(IntErrorKind::PosOverflow) => i32::MAX,
        Err(IntErrorKind::NegOverflow) => i32::MIN,
        Err(_) => {
            return Err(RequestError::Invalid {
                name: "wait",
                problem: "must be a whole number of seconds",
            });
        }
    };
    Ok(Some(Duration::from_secs(seconds.clamp(1, 900).unsigned_abs().into())))
}
