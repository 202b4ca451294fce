//! Posts events as Standard Webhooks.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use ureq::Agent;
use ureq::http::Uri;

use super::approval::{ApprovalEvent, Notifier};
use crate::error::BoxError;
use crate::loopback::is_loopback;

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
/// It tries again after a network error, a timeout, a 5xx, a 408 or a 429, and follows no redirect.
#[derive(Clone)]
#[must_use]
pub struct Webhook {
    url: Uri,
    key: Hmac<Sha256>,
    agent: Agent,
    timeout: Duration,
    backoff: Vec<Duration>,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("status {0}")]
    Status(u16),
    #[error(transparent)]
    Network(#[from] ureq::Error),
}

impl Failure {
    fn may_pass(&self) -> bool {
        matches!(self, Self::Network(_) | Self::Status(408 | 429 | 500..=599))
    }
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
            backoff: [1, 5, 30].map(Duration::from_secs).into(),
        })
    }

    /// How long one attempt may take, from 1 millisecond to 5 minutes. The default is 15 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.clamp(Duration::from_millis(1), Duration::from_secs(300)), ..self }
    }

    /// The pause before each retry, and so their number. The default is 1, 5 and 30 seconds.
    /// Later events wait meanwhile, which keeps them in order.
    pub fn backoff(self, pauses: impl Into<Vec<Duration>>) -> Self {
        Self { backoff: pauses.into(), ..self }
    }

    /// Blocks. Each attempt is signed anew, because receivers refuse an old timestamp.
    fn attempt(&self, id: &str, body: &str) -> Result<(), Failure> {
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
            .send(body)?;
        let status = response.status();
        if status.is_success() { Ok(()) } else { Err(Failure::Status(status.as_u16())) }
    }

    /// The only part of the URL to print: a path or a query often holds a credential.
    fn host(&self) -> &str {
        self.url.host().unwrap_or_default()
    }
}

#[async_trait]
impl Notifier for Webhook {
    async fn notify(&self, event: &ApprovalEvent) -> Result<(), BoxError> {
        let body = serde_json::to_string(event)?;
        let mut pauses = self.backoff.iter();
        loop {
            let (webhook, id, body) = (self.clone(), event.id.clone(), body.clone());
            let attempt = tokio::task::spawn_blocking(move || webhook.attempt(&id, &body));
            let Err(failure) = attempt.await? else { return Ok(()) };
            let Some(&pause) = pauses.next().filter(|_| failure.may_pass()) else {
                let (host, id) = (self.host(), &event.id);
                return Err(format!("the webhook at {host} missed event {id}: {failure}").into());
            };
            tokio::time::sleep(pause).await;
        }
    }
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
