//! Tells whether one condition implies another. It says yes only when that is certain.

mod formula;
mod outside;
mod parse;

use self::formula::Formula;
pub(super) use self::outside::outside_names;

/// One flag for each of a condition's parameters: the data, the user, the input and the context. It
/// says which a closure reads, or which a call supplies.
pub(super) type Parameters = [bool; 4];

pub(super) struct Condition {
    when_true: Formula,
    when_false: Formula,
    reads: Parameters,
}

impl Condition {
    /// Whether an allow with `other` matches whenever one with this condition does.
    pub(super) fn allows_within(&self, other: &Self, present: Parameters) -> bool {
        self.runs_wherever(other, present) && self.when_true.implies(&other.when_true)
    }

    /// Whether a deny or an ask with `other` matches whenever one with this condition does. Unlike
    /// an allow, such a rule also matches when its condition cannot be run.
    pub(super) fn restricts_within(&self, other: &Self, present: Parameters) -> bool {
        other.when_false == Formula::Any(Vec::new())
            || other.runs_wherever(self, present) && other.when_false.implies(&self.when_false)
    }

    /// What it tests, without the thresholds, for finding similar conditions.
    pub(super) fn topics(&self) -> Vec<&str> {
        self.when_true.topics()
    }

    /// Whether the parameters that `other` reads are available whenever this condition's are.
    fn runs_wherever(&self, other: &Self, present: Parameters) -> bool {
        (0..present.len()).all(|at| !other.reads[at] || self.reads[at] || present[at])
    }
}
