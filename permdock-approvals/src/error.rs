//! Failures that are not the caller's doing.

use std::error::Error;
use std::time::Duration;

/// Any error, as the app's loaders, authentication and stores return it.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// Something that a check depends on is down or too slow. It is not a denial, and nothing runs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Outage {
    /// It returned an error.
    #[error("{what} failed: {source}")]
    Failed {
        /// What was called, such as `the approval store`.
        what: &'static str,
        /// Its error.
        source: BoxError,
    },
    /// It did not answer within the handle's deadline.
    #[error("{what} did not answer within {deadline:?}")]
    TimedOut {
        /// What was called.
        what: &'static str,
        /// How long it was given.
        deadline: Duration,
    },
}

pub(crate) const QUOTA_STORE: &str = "the quota store";

impl Outage {
    pub(crate) fn what(&self) -> &'static str {
        let (Self::Failed { what, .. } | Self::TimedOut { what, .. }) = self;
        what
    }

    pub(crate) fn is_of_quotas(&self) -> bool {
        self.what() == QUOTA_STORE
    }
}

/// A wiring mistake. Its message names the fix.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The policy has approvals or quotas, and the handle has nowhere to keep them.
    #[error(
        "`{0}` can require approval or count a quota, so PermDock needs a store: call `.store(…)` on its builder"
    )]
    NoStore(&'static str),
    /// A setting of the handle cannot work.
    #[error("{0}")]
    Setting(&'static str),
    /// A row permission protects a route that does not say which row.
    #[error(
        "`{permission}` needs a row, but {route} has no parameter for its id: name one \
         `{{{resource}_id}}`, or make `{{id}}` the route's last parameter"
    )]
    NoIdParameter {
        /// The permission's key.
        permission: &'static str,
        /// Its resource's name.
        resource: &'static str,
        /// The route, where it is known.
        route: String,
    },
    /// The adapter or the policy lacks something that this call needs.
    #[error("{0}")]
    Wiring(String),
}

/// Prints the message, because `main` prints its error this way.
impl std::fmt::Debug for ConfigError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
