//! The settings of a handle that concern HTTP.

use std::sync::Arc;
use std::time::Duration;

use permdock_core::Policy;

use super::reply::Reply;
use super::responder::{Hook, RequestHead};
use crate::handle::{Builder, MAX_SHOWN, Refusal};

impl<V: Policy> Builder<V> {
    /// The largest request body that the adapters read, in bytes. The default is 2 MiB.
    pub fn body_limit(mut self, bytes: usize) -> Self {
        self.shared.http.body_limits.bytes = bytes;
        // Twice the body, because a diff of a body is longer than the body.
        self.shared.max_shown = MAX_SHOWN.max(bytes.saturating_mul(2));
        self
    }

    /// How long the adapters wait for the whole of a request body. The default is 30 seconds.
    pub fn body_deadline(mut self, deadline: Duration) -> Self {
        self.shared.http.body_limits.deadline = deadline;
        self
    }

    /// The `WWW-Authenticate` header of a 401. The default is `Bearer`.
    pub fn challenge(mut self, challenge: impl Into<String>) -> Self {
        self.shared.http.challenge = challenge.into();
        self
    }

    /// Renders the refusals of your routes in your own way, such as in your JSON envelope, or as a
    /// redirect to your sign-in page. Where `render` returns `None`, the answer is Problem Details.
    ///
    /// The call is refused whatever it returns, and a status below 300 is replaced by the refusal's
    /// own. The approver routes, the gate and AuthZEN keep their own formats, except that a
    /// redirect also takes an anonymous visitor of the inbox to sign in.
    pub fn on_refusal(
        mut self,
        render: impl Fn(&Refusal, &RequestHead) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        self.shared.http.on_refusal = Some(Arc::new(Box::new(render) as Hook));
        self
    }

    /// Lets pages from another origin, such as `https://app.example.com`, cast verdicts and send
    /// forms.
    pub fn trust_origin(mut self, origin: impl Into<String>) -> Self {
        self.shared.http.trusted_origins.push(origin.into());
        self
    }
}
