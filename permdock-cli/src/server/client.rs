//! Sends one request, and trusts only the answer that was expected.

use std::env;
use std::time::{Duration, Instant};

use permdock_approvals::http::ReceivedProblem;
use permdock_approvals::loopback::is_loopback;
use permdock_core::Token;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use super::error::{BadSetting, CallError};
use crate::args::Server;
use crate::escape::inert;

pub(crate) const TOKEN_VARIABLE: &str = "PERMDOCK_TOKEN";

/// How long the server may take, beyond any time that it was asked to hold.
const GRACE: Duration = Duration::from_secs(10);
/// Room for the largest request, even if JSON must escape every character of it.
const MAX_ANSWER_BYTES: u64 = 64 << 20;

pub(crate) struct Client {
    agent: Agent,
    /// The server's URL, with no slash at its end.
    base: String,
    authorization: String,
    deadline: Option<Instant>,
}

impl Client {
    /// Checks the settings. It connects only when it is called.
    pub(crate) fn new(server: &Server) -> Result<Self, BadSetting> {
        let url = server.url.as_deref().ok_or(BadSetting::NoServer)?;
        let url = Url::parse(url).ok().filter(is_plain_address).ok_or(BadSetting::Url)?;
        let is_local = url.host_str().is_some_and(is_loopback);
        // No redirects, so that the token goes to this address and nowhere else.
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A connection that the server closed meanwhile would look like an outage.
            .max_idle_connections(0)
            .user_agent(concat!("permdock/", env!("CARGO_PKG_VERSION")));
        if url.scheme() == "https" {
            config = config.tls_config(TlsConfig::builder().root_certs(system_roots()).build());
        } else if !is_local && !server.allow_http {
            return Err(BadSetting::PlainHttp);
        }
        if is_local {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            base: url.as_str().trim_end_matches('/').to_owned(),
            authorization: format!("Bearer {}", token()?),
            deadline: None,
        })
    }

    /// Makes every call end by then.
    pub(crate) fn ending_by(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    /// `held` is how long the server was asked to keep its answer back.
    pub(super) fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        held: Duration,
    ) -> Result<T, CallError> {
        let request = self.prepare(self.agent.get(format!("{}{path}", self.base)), held);
        read(request.call()?, 200)
    }

    pub(super) fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
        approval: Option<Token>,
        success: u16,
    ) -> Result<T, CallError> {
        let request = self.agent.post(format!("{}{path}", self.base));
        let mut request = self.prepare(request, Duration::ZERO).content_type("application/json");
        if let Some(token) = approval {
            request = request.header("permdock-approval", token.to_string());
        }
        read(request.send(body.to_string())?, success)
    }

    fn prepare<B>(&self, request: RequestBuilder<B>, held: Duration) -> RequestBuilder<B> {
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let timeout = (held + GRACE).min(left.unwrap_or(Duration::MAX));
        let request = request.config().timeout_global(Some(timeout)).build();
        request
            .header("authorization", &self.authorization)
            .header("accept", "application/json, application/problem+json")
    }
}

fn read<T: DeserializeOwned>(mut response: Response<Body>, success: u16) -> Result<T, CallError> {
    let status = response.status().as_u16();
    if matches!(status, 502..=504) {
        return Err(CallError::Unavailable(format!("status {status}")));
    }
    let foreign = |what: &str| CallError::Foreign(format!("status {status}{}", inert(what)));
    if response.status().is_redirection() {
        return Err(foreign(", and redirects are not followed"));
    }
    // A body that breaks off may have been a refusal, so it must not count as an outage.
    let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
    let body = body.map_err(CallError::Connection)?;
    if status == success {
        return serde_json::from_slice(&body)
            .map_err(|error| foreign(&format!(", {:.200}", error.to_string())));
    }
    Err(match serde_json::from_slice::<ReceivedProblem>(&body) {
        Ok(problem) if problem.status == status && status >= 400 => {
            CallError::Refused(Box::new(problem))
        }
        _ => foreign(""),
    })
}

fn is_plain_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().or(url.query()).or(url.fragment()).is_none()
}

/// The system's root certificates, so that a company's own authority is trusted here as it is for
/// the database.
fn system_roots() -> RootCerts {
    let roots = rustls_native_certs::load_native_certs().certs;
    roots.iter().map(|root| Certificate::from_der(root).to_owned()).into()
}

fn token() -> Result<String, BadSetting> {
    let token = env::var_os(TOKEN_VARIABLE).unwrap_or_default();
    match token.to_str().map(str::trim) {
        Some("") => Err(BadSetting::NoToken),
        Some(token) if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(token.to_owned()),
        _ => Err(BadSetting::Token),
    }
}
