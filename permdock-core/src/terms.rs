//! Who must approve a request, by name, combined from every approval that applies.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rule::{Approval, ApprovalStage, Clause};
use crate::subject::role_name;
use crate::vocabulary::Policy;

// Unknown fields are refused throughout: skipping a requirement would admit more approvers.

/// Who must approve a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Approvers {
    /// Every stage must be completed, and no person counts toward two.
    pub stages: Vec<Stage>,
    /// Whether the requesting principal is barred from signing.
    pub distinct: bool,
}

/// One set of approvers and how many of them must sign.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stage {
    /// A person may sign if they fit any of these.
    pub by: Vec<Signers>,
    /// How many different people must sign.
    pub quorum: u16,
    /// Who else may sign once the request has waited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub escalation: Option<Escalation>,
}

/// Widens a [`Stage`] after a while.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Escalation {
    /// Seconds after the request was made.
    pub after: u32,
    /// A person may then also sign if they fit any of these.
    pub to: Vec<Signers>,
}

/// The people who meet all of these requirements. With none, any person of the tenant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Signers {
    /// Roles to hold, by wire name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<String>,
    /// The person to be.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub users: Vec<NamedUser>,
}

/// One person.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NamedUser {
    /// The principal's id.
    pub id: String,
    /// Who vouches for the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
}

impl Approvers {
    /// Needs every approval. `issuer` is the requester's, for named users that state none.
    pub(crate) fn combine<V: Policy>(approvals: &[&Approval], issuer: Option<&str>) -> Self {
        let mut stages: Vec<Stage> = Vec::new();
        for stage in approvals.iter().flat_map(|approval| approval.stages) {
            let stage = Stage::named::<V>(stage, issuer);
            match stages.iter_mut().find(|earlier| earlier.by == stage.by) {
                Some(earlier) => earlier.merge(stage),
                None => stages.push(stage),
            }
        }
        // Rules can be reordered without changing the token, so the terms must not change either.
        stages.sort_by(|left, right| left.by.cmp(&right.by));
        Self { stages, distinct: approvals.iter().any(|approval| approval.distinct) }
    }
}

impl Stage {
    fn named<V: Policy>(stage: &ApprovalStage, issuer: Option<&str>) -> Self {
        let any_of = |clauses: &[Clause]| {
            sorted(clauses.iter().map(|clause| Signers::named::<V>(clause, issuer)))
        };
        Self {
            by: any_of(stage.by),
            quorum: stage.quorum,
            escalation: stage.escalation.map(|(after, to)| Escalation { after, to: any_of(to) }),
        }
    }

    /// A stand-in must be one for both stages, or the stricter stage would be bypassed.
    fn merge(&mut self, other: Self) {
        self.quorum = self.quorum.max(other.quorum);
        self.escalation = self.escalation.take().zip(other.escalation).map(|(own, other)| {
            let both = own.to.iter().flat_map(|own| other.to.iter().map(|other| own.and(other)));
            Escalation { after: own.after.max(other.after), to: sorted(both) }
        });
    }
}

impl Signers {
    fn named<V: Policy>(clause: &Clause, issuer: Option<&str>) -> Self {
        Self {
            roles: sorted(clause.roles.iter().map(|&role| role_name::<V>(role).to_owned())),
            users: sorted(clause.users.iter().map(|user| NamedUser {
                id: user.id.to_owned(),
                issuer: user.issuer.or(issuer).map(str::to_owned),
            })),
        }
    }

    fn and(&self, other: &Self) -> Self {
        Self {
            roles: sorted(self.roles.iter().chain(&other.roles).cloned()),
            users: sorted(self.users.iter().chain(&other.users).cloned()),
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<T>>().into_iter().collect()
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Reads `2 approvals from finance and 1 approval from cfo`.
impl fmt::Display for Approvers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(&self.stages, " and "))
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.quorum == 1 { "" } else { "s" };
        write!(f, "{} approval{plural} from {}", self.quorum, join(&self.by, " or "))
    }
}

impl fmt::Display for Signers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::default() {
            return f.write_str("a person");
        }
        let users = self.users.iter().map(|user| &user.id);
        f.write_str(&join(users.chain(&self.roles), " + "))
    }
}
