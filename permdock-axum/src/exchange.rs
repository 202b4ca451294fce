//! Translates axum's requests and responses to and from the shared flow.

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{FromRef, FromRequestParts, MatchedPath, OriginalUri, RawPathParams};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use permdock_approvals::flow::Provide;
use permdock_approvals::http::{BodyError, Passage, Rendered, Reply};
use permdock_approvals::{BoxError, ConfigError};
use permdock_core::Subject;

use crate::state::PermDockState;

/// A request, borrowed for the length of its check.
pub struct Exchange<'a, S> {
    pub(crate) parts: &'a mut Parts,
    pub(crate) body: &'a mut Body,
    pub(crate) state: &'a S,
}

/// The path before any nested router cut its prefix off.
pub(crate) fn whole_path(parts: &Parts) -> &str {
    parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |original| &original.0).path()
}

impl<S: PermDockState> permdock_approvals::http::Exchange for Exchange<'_, S> {
    type Policy = S::Policy;
    const ADAPTER: &'static str = "axum";

    fn method(&self) -> &str {
        self.parts.method.as_str()
    }

    fn path(&self) -> &str {
        whole_path(self.parts)
    }

    fn query(&self) -> &str {
        self.parts.uri.query().unwrap_or_default()
    }

    fn authority(&self) -> Option<&str> {
        self.parts.uri.authority().map(|authority| authority.as_str())
    }

    fn headers(&self, name: &'static str) -> impl Iterator<Item = &[u8]> {
        self.parts.headers.get_all(name).into_iter().map(|value| value.as_bytes())
    }

    fn all_headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.parts.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()))
    }

    fn is_routed(&self) -> bool {
        self.parts.extensions.get::<MatchedPath>().is_some()
    }

    fn asking_layer(&self) -> Option<Passage> {
        self.parts.extensions.get().cloned()
    }

    fn has_body(&self) -> bool {
        !self.body.is_end_stream()
    }

    async fn parameters(&mut self) -> Option<Vec<(String, String)>> {
        match RawPathParams::from_request_parts(self.parts, &()).await {
            Ok(found) => Some(
                found.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            ),
            Err(RawPathParamsRejection::MissingPathParams(_)) => Some(Vec::new()),
            Err(_) => None,
        }
    }

    fn subject(&mut self) -> impl Future<Output = Result<Subject<S::Policy>, BoxError>> {
        self.state.subject(self.parts)
    }

    async fn body(&mut self, limit: usize) -> Result<Bytes, BodyError> {
        match Limited::new(std::mem::take(self.body), limit).collect().await {
            Ok(collected) => {
                let bytes = collected.to_bytes();
                *self.body = bytes.clone().into();
                Ok(bytes)
            }
            Err(error) if error.is::<LengthLimitError>() => Err(BodyError::TooLarge),
            Err(error) => Err(BodyError::Unreadable(error.to_string())),
        }
    }
}

impl<S, State: FromRef<S> + Send + Sync + 'static> Provide<State> for Exchange<'_, S> {
    type Held = State;

    fn provide(&self) -> Result<State, ConfigError> {
        Ok(State::from_ref(self.state))
    }
}

#[allow(clippy::boxed_local, reason = "refusals come boxed")]
pub(crate) fn refuse(rendered: Box<Rendered>) -> Response {
    respond(rendered.reply)
}

pub(crate) fn respond(reply: Reply) -> Response {
    let mut response = Response::builder().status(reply.status);
    for (name, value) in reply.headers {
        response = response.header(name, value);
    }
    response
        .body(reply.body.into())
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
