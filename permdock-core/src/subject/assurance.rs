//! How strongly a principal signed in.

use std::time::SystemTime;

use crate::util::unix_time::unix_seconds;

/// How far the issuer's clock may run ahead. A later time is a mistake, such as milliseconds.
const SKEW_SECONDS: i64 = 300;

/// How and when the principal signed in, as in OpenID Connect's `acr`, `amr` and `auth_time`.
///
/// What is left out meets no requirement.
#[derive(Clone, Debug, Default)]
pub struct Assurance {
    acr: Option<String>,
    amr: Vec<String>,
    signed_in_at: Option<i64>,
}

impl Assurance {
    /// Nothing is known yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The authentication class.
    #[must_use]
    pub fn acr(self, class: impl Into<String>) -> Self {
        Self { acr: Some(class.into()), ..self }
    }

    /// The authentication methods, such as `pwd` and `mfa`.
    #[must_use]
    pub fn amr(self, methods: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { amr: methods.into_iter().map(Into::into).collect(), ..self }
    }

    /// When the principal last actively authenticated. More than five minutes ahead is not recent.
    #[must_use]
    pub fn signed_in_at(self, time: impl TryInto<SystemTime>) -> Self {
        Self { signed_in_at: Some(unix_seconds(time)), ..self }
    }

    /// Whether it has one of `acr` (if there are any), all of `amr`, and is recent enough.
    #[doc(hidden)]
    pub fn meets(
        &self,
        acr: &[impl AsRef<str>],
        amr: &[impl AsRef<str>],
        max_age: Option<u32>,
        now: i64,
    ) -> bool {
        let is_recent = |max_age: u32| {
            let ages = -SKEW_SECONDS..=max_age.into();
            self.signed_in_at.is_some_and(|at| ages.contains(&now.saturating_sub(at)))
        };
        (acr.is_empty() || acr.iter().any(|class| self.acr.as_deref() == Some(class.as_ref())))
            && amr.iter().all(|method| self.amr.iter().any(|used| used == method.as_ref()))
            && max_age.is_none_or(is_recent)
    }
}
