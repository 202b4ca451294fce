//! Presents an actix-web request to the shared flow.

use actix_web::dev::Payload;
use actix_web::error::JsonPayloadError;
use actix_web::http::Method;
use actix_web::web::{self, Bytes, Data, JsonBody};
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use percent_encoding::percent_decode_str;
use permdock_approvals::flow::{Provide, may_spend};
use permdock_approvals::http::{BodyError, Exchange as _, Passage, Reply};
use permdock_approvals::{BoxError, ConfigError};
use permdock_core::engine::{has_input, has_row};
use permdock_core::{Permission, Policy, Subject};
use serde_json::value::RawValue;

use crate::long_poll::Held;
use crate::reply::Refused;
use crate::state::{AnyState, installed};

/// A request, borrowed for the length of its check.
pub(crate) struct Exchange<'a> {
    pub(crate) request: &'a HttpRequest,
    pub(crate) payload: &'a mut Payload,
}

/// An [`Exchange`] with the state that was installed for the policy `V`.
pub struct Wired<'a, V> {
    pub(crate) request: &'a HttpRequest,
    pub(crate) payload: &'a mut Payload,
    pub(crate) state: &'a dyn AnyState<V>,
}

impl<'a> Exchange<'a> {
    #[inline(always)]
    pub(crate) fn wired<V: Policy>(self) -> Result<Wired<'a, V>, Refused> {
        let Self { request, payload } = self;
        let state = installed(request).map_err(|error| Refused::misconfigured(error, request))?;
        Ok(Wired { request, payload, state })
    }
}

impl<V: Policy> Wired<'_, V> {
    /// actix-web polls a handler as soon as it has parsed the headers, so a body that came with them
    /// looks like one that the client is holding back. Where that matters, yield once before checking.
    #[inline]
    pub(crate) fn may_look_held_back<P: Permission>(&self) -> bool {
        let reads_body = const { has_row::<P>() || has_input::<P>() || may_spend::<P>() };
        reads_body && self.has_body()
    }
}

impl<V: Policy> permdock_approvals::http::Exchange for Wired<'_, V> {
    type Policy = V;
    const ADAPTER: &'static str = "actix";

    fn method(&self) -> &str {
        self.request.method().as_str()
    }

    fn path(&self) -> &str {
        self.request.path()
    }

    fn query(&self) -> &str {
        self.request.query_string()
    }

    fn authority(&self) -> Option<&str> {
        self.request.uri().authority().map(|authority| authority.as_str())
    }

    fn headers(&self, name: &'static str) -> impl Iterator<Item = &[u8]> {
        self.request.headers().get_all(name).map(|value| value.as_bytes())
    }

    fn all_headers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes()))
    }

    fn is_routed(&self) -> bool {
        // A scope's middleware runs with the rest of the path unmatched. That hides nothing only
        // if a route spells the rest out.
        let rest = self.request.match_info().unprocessed();
        let depth = |path: &str| path.matches('/').count();
        let spells_out =
            |route: String| route.ends_with(rest) && depth(&route) == depth(self.path());
        rest.is_empty()
            || !rest.contains('{') && self.request.match_pattern().is_some_and(spells_out)
    }

    fn asking_layer(&self) -> Option<Passage> {
        self.request.extensions().get().cloned()
    }

    fn has_body(&self) -> bool {
        // Over HTTP/2, and for a WebSocket, even a plain `GET` has a payload.
        let is_framed =
            || self.header("content-length").or(self.header("transfer-encoding")).is_some();
        !matches!(self.payload, Payload::None)
            && (self.request.method() != Method::GET || is_framed())
    }

    fn is_held(&self, so_far: Reply) {
        self.request.extensions_mut().insert(Held(so_far));
    }

    async fn parameters(&mut self) -> Option<Vec<(String, String)>> {
        // The router replaces bytes that are not UTF-8, so many such paths would name one row.
        // Refuse them.
        percent_decode_str(self.path()).decode_utf8().ok()?;
        // The router leaves `%2F`, `%25` and `%2B` for `web::Path` to decode.
        let decoded = |value| Some(percent_decode_str(value).decode_utf8().ok()?.into_owned());
        self.request
            .match_info()
            .iter()
            .map(|(name, value)| Some((name.to_owned(), decoded(value)?)))
            .collect()
    }

    fn subject(&mut self) -> impl Future<Output = Result<Subject<V>, BoxError>> {
        self.state.authenticate(self.request)
    }

    async fn body(&mut self, limit: usize) -> Result<Bytes, BodyError> {
        let unreadable = |error: actix_web::Error| BodyError::Unreadable(error.to_string());
        let stream =
            web::Payload::from_request(self.request, self.payload).await.map_err(unreadable)?;
        let bytes = stream
            .to_bytes_limited(limit)
            .await
            .or(Err(BodyError::TooLarge))?
            .map_err(unreadable)?;
        *self.payload = bytes.clone().into();
        Ok(bytes)
    }

    async fn decoded_body(&mut self, limit: usize) -> Result<Bytes, BodyError> {
        let sent = self.body(limit).await?;
        if self.header("content-encoding").is_none() {
            return Ok(sent);
        }
        match JsonBody::<Box<RawValue>>::new(self.request, &mut sent.into(), None, false)
            .limit(limit)
            .await
        {
            Ok(json) => Ok(String::from(Box::<str>::from(json)).into()),
            Err(
                JsonPayloadError::Overflow { .. } | JsonPayloadError::OverflowKnownLength { .. },
            ) => Err(BodyError::TooLarge),
            Err(error) => Err(BodyError::Unreadable(error.to_string())),
        }
    }
}

impl<V, State: Send + Sync + 'static> Provide<State> for Wired<'_, V> {
    type Held = std::sync::Arc<State>;

    fn provide(&self) -> Result<Self::Held, ConfigError> {
        let data = self.request.app_data::<Data<State>>().ok_or_else(|| {
            let state = std::any::type_name::<State>();
            ConfigError::Wiring(format!(
                "a row loader takes `{state}`; register it with `.app_data(web::Data::new(…))`"
            ))
        })?;
        Ok(data.clone().into_inner())
    }
}
