//! Why a call was denied.

use std::borrow::Cow;
use std::fmt;

use serde::{Serialize, Serializer};

/// One reason for a denial, and the role that it concerns.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Detail {
    /// The deny rule that matched.
    Rule {
        /// Its `.named(…)`.
        name: &'static str,
    },
    /// What denied an agent's tool call.
    ToolRule {
        /// The rule, or the step of the decision.
        name: String,
    },
    /// Why the call has no approval that it can use.
    Approval(ApprovalFailure),
    /// When the allow is in force, in Unix seconds.
    Validity {
        /// Its first second.
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<i64>,
        /// The first second after it.
        #[serde(skip_serializing_if = "Option::is_none")]
        until: Option<i64>,
    },
    /// The quota that is used up.
    Limit {
        /// Calls in each window.
        count: u32,
        /// In seconds.
        window: u32,
        /// When the next window starts, in Unix seconds.
        resets_at: i64,
    },
    /// What an upgrade would need.
    Plans {
        /// The plans that are missing, by wire name.
        plans: Vec<&'static str>,
    },
    /// What a new sign-in would need.
    Assurance {
        /// One of these classes.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        acr_values: &'static [&'static str],
        /// All of these methods.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        amr_values: &'static [&'static str],
        /// At most this many seconds ago.
        #[serde(skip_serializing_if = "Option::is_none")]
        max_age: Option<u32>,
    },
    /// The field of the input that is not allowed, or not valid.
    Field {
        /// Its name.
        field: String,
    },
}

/// Why a call that needs approval has none that it can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ApprovalFailure {
    /// Its request still waits for approvers.
    Pending,
    /// An approver rejected its request.
    Rejected,
    /// Its request ran out of time.
    Expired,
    /// Its request was withdrawn.
    Cancelled,
    /// The approved call has already run.
    Consumed,
    /// The token that came with the call is malformed, or belongs to another call.
    Mismatch,
    /// The token is right, but nobody has asked for approval.
    NotFound,
    /// The tenant's own approval rules could not be applied.
    RulesUnavailable,
}

impl ApprovalFailure {
    /// The wire name, such as `approval-consumed`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "approval-pending",
            Self::Rejected => "approval-rejected",
            Self::Expired => "approval-expired",
            Self::Cancelled => "approval-cancelled",
            Self::Consumed => "approval-consumed",
            Self::Mismatch => "approval-mismatch",
            Self::NotFound => "approval-not-found",
            Self::RulesUnavailable => "approval-rules-unavailable",
        }
    }
}

impl fmt::Display for ApprovalFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for ApprovalFailure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident = $wire:literal,)*) => {
        /// The closed list of reasons for a denial.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Reason {
            $($(#[$doc])* $variant,)*
        }

        impl Reason {
            /// Every reason.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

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
    /// No allow names the role, or none covers a field of the input.
    NoGrant = "no-grant",
    /// An allow names the role, and its condition is false or lacks the request context.
    Condition = "condition",
    /// A deny matched.
    Deny = "deny",
    /// A condition panicked.
    ClosureError = "closure-error",
    /// There is no principal.
    Anonymous = "anonymous",
    /// The caller's scopes leave this permission out, or the caller is read-only.
    NotDelegated = "not-delegated",
    /// An actor was delegated nothing.
    NoDelegation = "no-delegation",
    /// The principal states a role that the vocabulary lacks.
    UnknownRole = "unknown-role",
    /// The row or input belongs to another tenant, or to none.
    TenantMismatch = "tenant-mismatch",
    /// The principal has no active tenant, or no membership in it.
    NoMembership = "no-membership",
    /// A team or row membership has the role, for another team or row.
    Scope = "scope",
    /// The membership that has the role has expired.
    ExpiredMembership = "expired-membership",
    /// Support access is being used without an actor to attribute it to.
    ActorRequired = "actor-required",
    /// An allow names the role, outside its validity window.
    InactiveGrant = "inactive-grant",
    /// Only a plan is missing.
    NotEntitled = "not-entitled",
    /// Only a stronger or more recent sign-in is missing.
    InsufficientUserAuthentication = "insufficient-user-authentication",
    /// The glass was broken for a purpose that its rule does not list.
    Purpose = "purpose",
    /// Breaking the glass, or an activation, came without a reason.
    ReasonRequired = "reason-required",
    /// The quota is used up.
    Limit = "limit",
    /// The quota's counter was not loaded.
    LimitUnavailable = "limit-unavailable",
    /// A relation runs in a cycle, or past the depth limit, without reaching the principal.
    RelationDepth = "relation-depth",
    /// A relation was not loaded.
    RelationUnavailable = "relation-unavailable",
    /// The row or the input is not what the permission takes.
    Validation = "validation",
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
            Some(Detail::ToolRule { name }) => write!(f, "{}", name.escape_debug()),
            Some(Detail::Approval(failure)) => f.write_str(failure.as_str()),
            Some(Detail::Plans { plans }) => write!(f, "{} ({})", self.reason, plans.join(", ")),
            Some(Detail::Field { field }) => {
                write!(f, "{} for `{}`", self.reason, field.escape_debug())
            }
            _ => self.reason.fmt(f),
        }
    }
}
