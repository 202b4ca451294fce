//! Who must approve a request, by name, combined from every approval that applies.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::signers::{Signers, join, sorted};

// Unknown fields are refused throughout: skipping a requirement would admit more approvers.

/// Who must approve a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Approvers {
    /// Every stage must be completed, and no person counts toward two, unless they are for
    /// different rows.
    pub stages: Vec<Stage>,
    /// Whether the requesting principal is barred from signing.
    pub distinct: bool,
    /// The ids of those who may not sign, whoever asks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
}

/// One set of approvers and how many of them must sign.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stage {
    /// A person may sign if they fit any of these.
    pub by: Vec<Signers>,
    /// How many different people must sign.
    pub quorum: u16,
    /// The earlier stages, from 0, that must be complete before this one opens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<usize>,
    /// Who else may sign once the request has waited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub escalations: Vec<Escalation>,
    /// In a request for several rows, the row whose relations this stage names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<NamedRow>,
}

/// One of a request's several rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NamedRow {
    /// Its resource's wire name.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its id.
    pub id: String,
}

impl fmt::Display for NamedRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.id)
    }
}

/// Widens a [`Stage`] after a while.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Escalation {
    /// Seconds after the request was made.
    pub after: u32,
    /// A person may then also sign if they fit any of these.
    pub to: Vec<Signers>,
}

/// The stages of one approval.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Requirement {
    /// The first field, so that sequential approvals sort first and set the order of the combined
    /// stages.
    pub(crate) any_order: bool,
    pub(crate) stages: Vec<Stage>,
}

/// The stages that meet every requirement. They are sorted, since rules can be reordered without
/// changing the token.
pub(crate) fn combine(requirements: BTreeSet<Requirement>) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    for Requirement { any_order, stages: own } in requirements {
        // Within one approval, two stages with the same approvers need different people.
        let mut taken: Vec<usize> = Vec::new();
        for mut stage in own {
            let previous = taken.last().copied().filter(|_| !any_order);
            stage.after.extend(previous);
            // A stage only ever waits for earlier ones, so no two can wait for each other.
            let mut candidates = previous.map_or(0, |previous| previous + 1)..stages.len();
            let same = candidates.find(|at| stages[*at].by == stage.by && !taken.contains(at));
            taken.push(same.unwrap_or(stages.len()));
            match same {
                Some(same) => stages[same].merge(stage),
                None => stages.push(stage),
            }
        }
    }
    stages
}

impl Stage {
    /// Every set of people that it names, stand-ins included.
    pub fn signers(&self) -> impl Iterator<Item = &Signers> {
        self.by.iter().chain(self.escalations.iter().flat_map(|escalation| &escalation.to))
    }

    /// Joins two stages with the same approvers. After an escalation, a person must fit both
    /// stages' escalations, or the stricter stage would be bypassed.
    fn merge(&mut self, other: Self) {
        self.quorum = self.quorum.max(other.quorum);
        self.after = sorted(self.after.iter().copied().chain(other.after));
        self.escalations = sorted(
            self.escalations
                .iter()
                .flat_map(|own| other.escalations.iter().map(|other| own.and(other))),
        );
    }
}

impl Escalation {
    fn and(&self, other: &Self) -> Self {
        let both = self.to.iter().flat_map(|own| other.to.iter().map(|other| own.and(other)));
        Self { after: self.after.max(other.after), to: sorted(both) }
    }
}

/// Reads `1 approval from manager, then 2 approvals from finance`.
impl fmt::Display for Approvers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A stage that is repeated for each row is written once.
        let alike = self
            .stages
            .chunk_by(|one, next| one.row.is_some() && one.row != next.row && one.by == next.by);
        for (position, stage) in alike.map(|stages| &stages[0]).enumerate() {
            let link = if stage.after.is_empty() { " and " } else { ", then " };
            let each = if stage.row.is_some() { " of each row" } else { "" };
            write!(f, "{}{stage}{each}", if position == 0 { "" } else { link })?;
        }
        Ok(())
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.quorum == 1 { "" } else { "s" };
        write!(f, "{} approval{plural} from {}", self.quorum, join(&self.by, " or "))
    }
}
