//! The settings of a handle that concern HTTP.

use std::time::Duration;

use permdock_core::Policy;

use crate::handle::{Builder, MAX_SHOWN};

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

    /// Lets pages from another origin, such as `https://app.example.com`, cast verdicts.
    pub fn trust_origin(mut self, origin: impl Into<String>) -> Self {
        self.shared.http.trusted_origins.push(origin.into());
        self
    }
}
