//! Reads a body as JSON, or as a declared input, which may also be a form.

use bytes::Bytes;
use permdock_core::Problem;
use permdock_core::engine::canonical_text;
use serde::Deserializer;
use serde::de::DeserializeOwned;

use super::body::announced_length;
use super::cross_site::refuse_cross_site;
use super::exchange::Exchange;
use super::form;
use super::problems::invalid;
use crate::flow::Extras;
use crate::handle::PermDock;
use crate::http_settings::{BodyLimits, HttpSettings};
use crate::named_values::NamedValues;

/// A JSON body within the handle's limits, and its canonical form.
pub async fn read_body<T: DeserializeOwned, X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
) -> Result<(T, Vec<u8>), Box<Problem>> {
    read_json(exchange, permdock.shared.http.body_limits, None).await
}

pub(super) const NOT_JSON: &str = "send the body with `Content-Type: application/json`";

/// The value, with the body in canonical form. An empty body reads as `when_empty`, if given.
pub(super) async fn read_json<T: DeserializeOwned>(
    exchange: &mut impl Exchange,
    limits: BodyLimits,
    when_empty: Option<&'static str>,
) -> Result<(T, Vec<u8>), Box<Problem>> {
    let body = limits.read(announced_length(exchange), exchange.decoded_body(limits.bytes)).await?;
    match when_empty {
        Some(stand_in) if body.is_empty() => parse(stand_in.as_bytes()),
        _ => parse(json_of(exchange, &body)?),
    }
}

fn json_of<'a>(exchange: &impl Exchange, body: &'a [u8]) -> Result<&'a [u8], Box<Problem>> {
    match body {
        [] => Err(invalid("", "the body is empty, and must be JSON")),
        // Another site's form cannot send this type, so it cannot act with the caller's cookies.
        _ if exchange.header("content-type").is_some_and(is_json) => Ok(body),
        _ => Err(invalid("", NOT_JSON)),
    }
}

/// The body that a call's declared input is read from.
pub(super) enum Posted {
    Json(Bytes),
    Form(NamedValues),
}

impl Posted {
    /// Reads the request's body, and gives it in canonical form too.
    pub(super) async fn read(
        exchange: &mut impl Exchange,
        settings: &HttpSettings,
    ) -> Result<(Self, Vec<u8>), Box<Problem>> {
        let (limits, announced) = (settings.body_limits, announced_length(exchange));
        let body = match exchange.header("content-type").is_some_and(form::is_form) {
            true => {
                admit_form(exchange, settings)?;
                limits.read(announced, exchange.body(limits.bytes)).await?
            }
            false => limits.read(announced, exchange.decoded_body(limits.bytes)).await?,
        };
        Self::of(exchange, body).await
    }

    /// The same, for a body that is here already.
    pub(super) fn of<X: Exchange>(
        exchange: &X,
        body: Bytes,
    ) -> impl Future<Output = Result<(Self, Vec<u8>), Box<Problem>>> + Send + use<X> {
        let kind =
            exchange.header("content-type").filter(|kind| form::is_form(kind)).map(<[u8]>::to_vec);
        let json = kind.is_none().then(|| json_of(exchange, &body).and_then(canonical));
        async move {
            if let Some(canonical) = json {
                return Ok((Self::Json(body), canonical?));
            }
            let values = Box::pin(form::read(&kind.unwrap_or_default(), body)).await?;
            let json =
                serde_json::to_vec(&values).map_err(|error| invalid("", &error.to_string()))?;
            Ok((Self::Form(values), canonical(&json)?))
        }
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Box<Problem>> {
        match self {
            Self::Json(body) => typed(body),
            Self::Form(values) => with_path(values),
        }
    }

    /// What the token binds beside the canonical form, since a form and JSON that spell it alike
    /// need not read alike.
    pub(super) fn extras(&self) -> Extras {
        Vec::from_iter(matches!(self, Self::Form(_)).then(|| ("form".to_owned(), Vec::new())))
    }
}

/// Any site can make a browser send a form with its visitor's cookies, but never with a bearer token.
fn admit_form(exchange: &impl Exchange, settings: &HttpSettings) -> Result<(), Box<Problem>> {
    let scheme = exchange.header("authorization").and_then(|credentials| credentials.get(..7));
    if exchange.header("content-encoding").is_some() {
        Err(invalid("", "send a form without `Content-Encoding`"))
    } else if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"bearer ")) {
        Ok(())
    } else {
        refuse_cross_site(exchange, &settings.trusted_origins, "send this form")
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
    Ok((typed(body)?, canonical))
}

fn typed<T: DeserializeOwned>(body: &[u8]) -> Result<T, Box<Problem>> {
    // Tracking the path allocates for each key, so only a body that has failed is read that way.
    serde_json::from_slice(body)
        .or_else(|_| with_path(&mut serde_json::Deserializer::from_slice(body)))
}

pub(super) fn canonical(body: &[u8]) -> Result<Vec<u8>, Box<Problem>> {
    canonical_text(body).map_err(|error| invalid("", &error.to_string()))
}

fn with_path<'de, T: DeserializeOwned>(from: impl Deserializer<'de>) -> Result<T, Box<Problem>> {
    serde_path_to_error::deserialize(from).map_err(|error| {
        let path =
            if error.path().iter().len() == 0 { String::new() } else { error.path().to_string() };
        invalid(&path, &error.inner().to_string())
    })
}
