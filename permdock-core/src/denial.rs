//! Why a call was denied.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

/// One reason for a denial, and the role that it concerns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Denial {
    /// The role that was consulted, unless the reason concerns none.
    pub role: Option<Cow<'static, str>>,
    /// What stood in the way.
    pub reason: Reason,
    /// More about it, for some reasons.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

impl Denial {
    /// A denial that concerns no role.
    pub fn new(reason: Reason, detail: Option<Detail>) -> Self {
        Self { role: None, reason, detail }
    }
}

/// The particulars of a [`Denial`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Detail {
    /// The deny rule that matched.
    Rule {
        /// Its `.named(…)`.
        name: &'static str,
    },
    /// Why a resume failed, such as `approval-consumed`.
    Approval(&'static str),
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident = $wire:literal,)*) => {
        /// The closed list of reasons for a denial.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Reason {
            $($(#[$doc])* $variant,)*
        }

        impl Reason {
            /// The wire name, such as `no-grant`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $wire,)*
                }
            }
        }
    };
}

reasons! {
    /// No allow names the role.
    NoGrant = "no-grant",
    /// An allow names the role, and its condition is false.
    Condition = "condition",
    /// A deny matched.
    Deny = "deny",
    /// A condition panicked.
    ClosureError = "closure-error",
    /// There is no principal.
    Anonymous = "anonymous",
    /// The caller's scopes leave this permission out.
    NotDelegated = "not-delegated",
    /// An actor was delegated nothing.
    NoDelegation = "no-delegation",
    /// The principal states a role that the vocabulary lacks.
    UnknownRole = "unknown-role",
    /// The row or input belongs to another tenant, or to none.
    TenantMismatch = "tenant-mismatch",
    /// The principal has no active tenant.
    NoMembership = "no-membership",
    /// A resume failed; the detail says how.
    Approval = "approval",
    /// The approval was for an earlier state of the row.
    StaleApproval = "stale-approval",
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Reads `clerk: condition` or `deny 'frozen'`.
impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(role) = &self.role {
            // An unknown role is the caller's text.
            write!(f, "{}: ", role.escape_debug())?;
        }
        match &self.detail {
            Some(Detail::Rule { name }) => write!(f, "{} '{name}'", self.reason),
            Some(Detail::Approval(state)) => f.write_str(state),
            None => self.reason.fmt(f),
        }
    }
}
