//! Reads a JSON body.

use permdock_core::Problem;
use permdock_core::engine::canonical_text;
use serde::de::DeserializeOwned;

use super::body::announced_length;
use super::exchange::Exchange;
use super::problems::invalid;
use crate::handle::PermDock;
use crate::http_settings::BodyLimits;

/// A JSON body within the handle's limits, and its canonical form.
pub async fn read_body<T: DeserializeOwned, X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
) -> Result<(T, Vec<u8>), Box<Problem>> {
    read_json(exchange, permdock.shared.http.body_limits, None).await
}

/// The value, with the body in canonical form. An empty body reads as `when_empty`, if given.
pub(super) async fn read_json<T: DeserializeOwned>(
    exchange: &mut impl Exchange,
    limits: BodyLimits,
    when_empty: Option<&'static str>,
) -> Result<(T, Vec<u8>), Box<Problem>> {
    let body = limits.read(announced_length(exchange), exchange.decoded_body(limits.bytes)).await?;
    match when_empty {
        Some(stand_in) if body.is_empty() => parse(stand_in.as_bytes()),
        None if body.is_empty() => Err(invalid("", "the body is empty, and must be JSON")),
        // Another site's form cannot send this type, so it cannot act with the caller's cookies.
        _ if !exchange.header("content-type").is_some_and(is_json) => {
            Err(invalid("", "send the body with `Content-Type: application/json`"))
        }
        _ => parse(&body),
    }
}

/// A media type in lower case, without its parameters.
pub(super) fn essence(content_type: &[u8]) -> String {
    let content_type = String::from_utf8_lossy(content_type);
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn is_json(content_type: &[u8]) -> bool {
    essence(content_type)
        .strip_prefix("application/")
        .is_some_and(|subtype| subtype == "json" || subtype.ends_with("+json"))
}

pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<(T, Vec<u8>), Box<Problem>> {
    let canonical = canonical(body)?;
    // Tracking the path allocates for each key, so only a body that has failed is read that way.
    Ok((serde_json::from_slice(body).or_else(|_| with_path(body))?, canonical))
}

pub(super) fn canonical(body: &[u8]) -> Result<Vec<u8>, Box<Problem>> {
    canonical_text(body).map_err(|error| invalid("", &error.to_string()))
}

fn with_path<T: DeserializeOwned>(body: &[u8]) -> Result<T, Box<Problem>> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body)).map_err(
        |error| {
            let path = if error.path().iter().len() == 0 {
                String::new()
            } else {
                error.path().to_string()
            };
            invalid(&path, &error.inner().to_string())
        },
    )
}
