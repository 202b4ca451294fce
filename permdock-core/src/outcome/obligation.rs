//! What comes with a granted call.

use serde::Serialize;
use serde_json::Value;

/// Something that the caller owes alongside a granted call. PermDock only carries it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Obligation {
    /// A soft quota granted past its count.
    OverLimit,
    /// Usage has reached the quota's `alert_at`.
    NearLimit,
    /// Tell someone.
    Notify,
    /// Have the call reviewed afterwards.
    Review,
    /// The glass was broken; keep the caller's reason.
    Justify {
        /// As the caller gave it.
        reason: String,
    },
    /// One that the app named in `.obligations(…)`.
    App {
        /// Its name.
        name: &'static str,
        /// Its detail.
        #[serde(skip_serializing_if = "Option::is_none")]
        detail: Option<Value>,
    },
}

impl Obligation {
    /// The app's name for it, or else its kind, such as `near-limit`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::OverLimit => "over-limit",
            Self::NearLimit => "near-limit",
            Self::Notify => "notify",
            Self::Review => "review",
            Self::Justify { .. } => "justify",
            Self::App { name, .. } => name,
        }
    }
}

/// The state of the quota that a granted call counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Quota {
    /// The calls that are left once this one is spent.
    pub remaining: u64,
    /// When the next window starts, in Unix seconds.
    pub resets_at: i64,
}
