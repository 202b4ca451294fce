//! Posts events as Standard Webhooks.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use sha2::Sha256;
use ureq::Agent;
use ureq::http::{StatusCode, Uri};

use super::approval::ApprovalEvent;
use super::notifier::{BACKOFF, Notifier, Retry};
use crate::error::BoxError;
use crate::loopback::is_loopback;
use crate::store::chain::digest;

/// Why a [`Webhook`] cannot be made. It never quotes the URL or the secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WebhookError {
    /// The URL cannot be posted to.
    #[error("a webhook's URL is `https://` or `http://` and a host, with no user or password")]
    Url,
    /// The secret is malformed, too short or too long.
    #[error("a webhook's secret is `whsec_` and then 24 to 64 random bytes in base64")]
    Secret,
}

/// A [`Notifier`] that posts each event as JSON, signed as
/// [Standard Webhooks](https://www.standardwebhooks.com) specifies.
///
/// Any answer but a 2xx is a failure, and is retried unless it is `410 Gone`. It honours
/// `Retry-After`, and follows no redirect.
#[derive(Clone)]
#[must_use]
pub struct Webhook {
    url: Uri,
    key: Hmac<Sha256>,
    agent: Agent,
    timeout: Duration,
    backoff: Vec<Duration>,
    name: Option<String>,
}

impl Webhook {
    /// `secret` is `whsec_` and then 24 to 64 bytes in base64.
    pub fn new(url: &str, secret: &str) -> Result<Self, WebhookError> {
        let url = url.parse().ok().filter(is_postable).ok_or(WebhookError::Url)?;
        let key = key(secret).ok_or(WebhookError::Secret)?;
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("permdock/", env!("CARGO_PKG_VERSION")));
        if url.host().is_some_and(is_loopback) {
            // Through a proxy, this address would name the proxy's machine instead of ours.
            config = config.proxy(None);
        }
        Ok(Self {
            url,
            key,
            agent: config.build().into(),
            timeout: Duration::from_secs(15),
            backoff: BACKOFF.into(),
            name: None,
        })
    }

    /// How long one attempt may take, from 1 millisecond to 5 minutes. The default is 15 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.clamp(Duration::from_millis(1), Duration::from_secs(300)), ..self }
    }

    /// The pause before each retry, and so their number. By default there are 10, over 26 hours.
    /// Only the later events of the same request wait meanwhile.
    pub fn backoff(self, pauses: impl Into<Vec<Duration>>) -> Self {
        Self { backoff: pauses.into(), ..self }
    }

    /// Gives it a [name](Notifier::name) of its own, so that its events follow a change of its URL.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Blocks. Each attempt is signed anew, because receivers refuse an old timestamp.
    fn attempt(&self, id: &str, body: &str) -> Result<(), BoxError> {
        let missed = |cause: &dyn fmt::Display| {
            BoxError::from(format!("the webhook at {} missed event {id}: {cause}", self.host()))
        };
        let timestamp = Timestamp::now().as_second();
        let signature = self.key.clone().chain_update(format!("{id}.{timestamp}.{body}"));
        let signature = STANDARD.encode(signature.finalize().into_bytes());
        let response = (self.agent.post(&self.url).config())
            .timeout_global(Some(self.timeout))
            .build()
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{signature}"))
            .send(body)
            .map_err(|error| missed(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let error = missed(&format_args!("status {}", status.as_u16()));
        Err(
            match response
                .headers()
                .get("retry-after")
                .and_then(|it| retry_after(it.to_str().ok()?))
            {
                _ if status == StatusCode::GONE => Retry::Never(error).into(),
                Some(pause) => Retry::After(pause, error).into(),
                None => error,
            },
        )
    }

    /// The only part of the URL to print: a path or a query often holds a credential.
    fn host(&self) -> &str {
        self.url.host().unwrap_or_default()
    }
}

#[async_trait]
impl Notifier for Webhook {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        let (webhook, id, body) = (self.clone(), event.id.clone(), serde_json::to_string(event)?);
        tokio::task::spawn_blocking(move || webhook.attempt(&id, &body)).await?
    }

    /// The default depends on the whole URL, and shows only the host.
    fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| {
            format!("webhook {} {:.12}", self.host(), digest(&[self.url.to_string().as_bytes()]))
        })
    }

    fn pauses(&self) -> &[Duration] {
        &self.backoff
    }
}

/// The header is a number of seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(value).ok()?;
        date.duration_since(Timestamp::now()).try_into().ok()
    };
    value.parse().map(Duration::from_secs).ok().or_else(until_date)
}

impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Webhook")
            .field("host", &self.host())
            .field("timeout", &self.timeout)
            .field("backoff", &self.backoff)
            .finish_non_exhaustive()
    }
}

fn key(secret: &str) -> Option<Hmac<Sha256>> {
    let bytes = STANDARD.decode(secret.strip_prefix("whsec_")?).ok()?;
    Hmac::new_from_slice(&bytes).ok().filter(|_| (24..=64).contains(&bytes.len()))
}

fn is_postable(url: &Uri) -> bool {
    let Some(authority) = url.authority() else { return false };
    // `Uri` treats an invalid port as a missing one, which would send events to the default port.
    let has_sound_port =
        authority.port_u16().map_or(authority.as_str() == authority.host(), |port| port != 0);
    matches!(url.scheme_str(), Some("http" | "https"))
        && !authority.host().is_empty()
        && !authority.as_str().contains('@')
        && has_sound_port
}
