//! A decision that borrows nothing.

use std::fmt;

use serde::Serialize;

use super::trace::RuleRef;
use crate::approval::token::Token;
use crate::eval::evaluation::Evaluation;
use crate::eval::walk::Outcome;
use crate::outcome::denial::Denial;
use crate::outcome::fields::Fields;
use crate::outcome::obligation::{Obligation, Quota};
use crate::subject::identity::Caller;
use crate::table::vocabulary::Permission;

/// A [`Decision`](crate::Decision) with everything read, for any permission. This is its JSON form.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
#[allow(
    clippy::large_enum_variant,
    reason = "a grant is the common case, and boxing it would allocate"
)]
pub enum Report {
    /// The call may run.
    #[non_exhaustive]
    Granted {
        /// Who was granted it.
        subject: Caller,
        /// The first allow that matched.
        matched: RuleRef,
        /// Identifies the call.
        token: Token,
        /// The quota that it counts against.
        #[serde(skip_serializing_if = "Option::is_none")]
        quota: Option<Quota>,
        /// What the caller owes.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        obligations: Vec<Obligation>,
        /// The fields that it covers.
        #[serde(skip_serializing_if = "Fields::is_all")]
        fields: Fields,
    },
    /// The call must not run.
    #[non_exhaustive]
    Denied {
        /// The key that was checked, unless it names no permission.
        #[serde(skip_serializing_if = "Option::is_none")]
        permission: Option<&'static str>,
        /// Why. Never empty.
        denials: Vec<Denial>,
        /// The resource's other permissions that the subject does hold here.
        alternatives: Vec<&'static str>,
    },
    /// The call may run once people have approved it.
    #[non_exhaustive]
    ApprovalRequired {
        /// The first rule that asks.
        grant: RuleRef,
        /// Always `human`.
        reason: &'static str,
        /// Binds the approval to the call.
        token: Token,
    },
}

impl Report {
    pub(crate) fn of<P: Permission>(evaluation: &Evaluation<'_, P>) -> Self {
        match (evaluation.outcome, evaluation.deciding_rule()) {
            (Outcome::Granted, Some(matched)) => {
                let (quota, obligations) = evaluation.grant.terms(None);
                Self::Granted {
                    subject: evaluation.call.subject.caller(),
                    matched,
                    token: evaluation.token(),
                    quota,
                    obligations,
                    fields: evaluation.grant.fields.clone(),
                }
            }
            (Outcome::ApprovalRequired, Some(grant)) => {
                Self::ApprovalRequired { grant, reason: "human", token: evaluation.token() }
            }
            _ => Self::Denied {
                permission: Some(P::KEY),
                denials: evaluation.denials(),
                alternatives: evaluation.alternatives(),
            },
        }
    }

    /// Whether the call is granted outright.
    pub fn is_granted(&self) -> bool {
        matches!(self, Self::Granted { .. })
    }

    /// Why the call is denied. Empty if it is not.
    pub fn denials(&self) -> &[Denial] {
        match self {
            Self::Denied { denials, .. } => denials,
            _ => &[],
        }
    }
}

/// One line, such as `payout.release is denied (deny 'frozen'); alternatives: payout.read`.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Granted { matched, obligations, .. } => {
                write!(f, "{} is granted by {matched}", matched.permission)?;
                list(f, "; obligations: ", obligations.iter().map(Obligation::name))
            }
            Self::ApprovalRequired { grant, .. } => {
                write!(f, "{} needs approval, by {grant}", grant.permission)
            }
            Self::Denied { permission, denials, alternatives } => {
                f.write_str(permission.unwrap_or("an unknown permission"))?;
                list(f, " is denied (", denials)?;
                f.write_str(")")?;
                list(f, "; alternatives: ", alternatives)
            }
        }
    }
}

fn list(
    f: &mut fmt::Formatter<'_>,
    lead: &str,
    items: impl IntoIterator<Item: fmt::Display>,
) -> fmt::Result {
    let separators = std::iter::once(lead).chain(std::iter::repeat(", "));
    separators.zip(items).try_for_each(|(separator, item)| write!(f, "{separator}{item}"))
}
