//! Where a decision point is reached.

use url::Url;

use crate::error::ConfigError;
use crate::loopback::is_loopback;

pub(super) struct Address {
    /// The whole URL, without a trailing slash.
    pub(super) identifier: String,
    /// Its path, which is empty or starts with a slash.
    pub(super) prefix: String,
}

impl Address {
    pub(super) fn parse(text: &str) -> Result<Self, ConfigError> {
        let refuse = |why: &str| ConfigError::Wiring(format!("the AuthZEN URL {text:?} {why}"));
        let url = Url::parse(text).map_err(|error| refuse(&format!("is not valid: {error}")))?;
        let is_local = url.host_str().is_some_and(is_loopback);
        if url.scheme() != "https" && !(url.scheme() == "http" && is_local) {
            return Err(refuse("must start with `https://`, unless it is a loopback address"));
        }
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials {
            // The URL is not quoted, so that the password stays out of logs.
            return Err(ConfigError::Setting("the AuthZEN URL must not hold credentials"));
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err(refuse("must not have a query or a fragment"));
        }
        // The path becomes part of route patterns, where other characters have meanings.
        let prefix = url.path().trim_end_matches('/');
        if !prefix.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~".contains(c)) {
            return Err(refuse("may have only letters, digits and `/-._~` in its path"));
        }
        let identifier = url.origin().ascii_serialization() + prefix;
        Ok(Self { identifier, prefix: prefix.to_owned() })
    }
}
