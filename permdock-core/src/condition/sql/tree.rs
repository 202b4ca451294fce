//! A condition as the macros take it apart, and the rows on which it holds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::error::FilterError;
use super::formula::Formula;
use super::leaf::{Leaf, Verdict};
use super::type_probe::Spelled;
use crate::condition::given::{Given, Missing};

/// A condition over the row `R`, the input `I` and the principal `U`.
pub enum Tree<R: 'static, I: 'static, U: 'static> {
    /// A rule that does not read the row, so that its own code decides.
    RowFree,
    /// The source of a part that has no translation.
    Opaque(&'static str),
    /// One test of a field.
    Leaf {
        /// The field's path, for error messages.
        field: &'static str,
        /// Why SQL cannot do this test, if it cannot.
        fault: Option<&'static str>,
        /// Builds the test from the subject's values.
        code: &'static (dyn LeafCode<R, I, U> + Sync),
    },
    /// `!`.
    Not(&'static Self),
    /// `&&`.
    All(&'static [Self]),
    /// `||`.
    Any(&'static [Self]),
}

type Spell<Row> = fn(Option<&Row>, &[&str]) -> Spelled;

/// The fields that the vocabulary gives a meaning.
pub struct Columns<R: 'static, I: 'static, U: 'static> {
    /// Whether the row is in the principal's tenant.
    pub tenant: Option<Tree<R, I, U>>,
    /// Whether a field names the principal, with the position of the relation that reads it.
    pub relations: &'static [(u16, Tree<R, I, U>)],
    /// Selects the rows with given ids, for memberships that are confined to a row.
    pub id: Option<Spell<R>>,
    /// Selects the rows of given teams, for memberships that are confined to a team.
    pub team: Option<Spell<R>>,
}

impl<R, I, U> Columns<R, I, U> {
    /// For a resource that declares no fields.
    pub const NONE: Self = Self { tenant: None, relations: &[], id: None, team: None };
}

/// A leaf's formula, or what it lacked.
pub struct Evaluated(Result<Result<Formula, FilterError>, Missing>);

pub trait LeafCode<R, I, U> {
    fn evaluate(&self, given: &Given<'_, R, I, U>) -> Evaluated;
}

impl<R, I, U, V, F: Fn(&Given<'_, R, I, U>) -> Result<Leaf<V>, Missing>> LeafCode<R, I, U> for F {
    fn evaluate(&self, given: &Given<'_, R, I, U>) -> Evaluated {
        Evaluated(self(given).map(Leaf::finish))
    }
}

/// The rows on which a condition is true, and those on which it cannot be evaluated.
#[derive(Clone)]
pub(crate) struct Truth {
    pub holds: Formula,
    pub fails: Formula,
}

impl Truth {
    pub const FAILED: Self = Self { holds: Formula::FALSE, fails: Formula::TRUE };

    pub fn of(holds: Formula) -> Self {
        Self { holds, fails: Formula::FALSE }
    }

    fn negated(self) -> Self {
        Self { holds: !self.holds & !self.fails.clone(), fails: self.fails }
    }
}

impl<R, I, U> Tree<R, I, U> {
    /// Makes a leaf. `V` is inferred from the types that `code` compares, which lets a constant say
    /// whether SQL can compare them.
    pub const fn leaf<V: Verdict, F>(field: &'static str, code: &'static F) -> Self
    where
        F: Fn(&Given<'_, R, I, U>) -> Result<Leaf<V>, Missing> + Sync,
    {
        Self::Leaf { field, fault: V::FAULT, code }
    }

    /// Every leaf reads all of the condition's parameters, so a missing one fails the first leaf,
    /// and with it every row.
    pub(crate) fn truth(&self, given: &Given<'_, R, I, U>) -> Result<Truth, FilterError> {
        match self {
            Self::RowFree | Self::Opaque(_) => Ok(Truth::FAILED),
            Self::Leaf { code, .. } => {
                match catch_unwind(AssertUnwindSafe(|| code.evaluate(given).0)) {
                    Ok(Ok(formula)) => formula.map(Truth::of),
                    Ok(Err(_)) | Err(_) => Ok(Truth::FAILED),
                }
            }
            Self::Not(inner) => inner.truth(given).map(Truth::negated),
            Self::All(parts) => Self::in_turn(parts, given, false),
            Self::Any(parts) => Self::in_turn(parts, given, true),
        }
    }

    /// `||` or `&&`: a part can fail only on the rows that reach it.
    fn in_turn(
        parts: &[Self],
        given: &Given<'_, R, I, U>,
        any: bool,
    ) -> Result<Truth, FilterError> {
        let mut so_far = Truth::of((!any).into());
        for part in parts {
            let reached = if any { so_far.clone().negated().holds } else { so_far.holds.clone() };
            if reached == Formula::FALSE {
                break;
            }
            let next = part.truth(given)?;
            let holds = match any {
                true => so_far.holds | (!so_far.fails.clone() & next.holds),
                false => so_far.holds & next.holds,
            };
            so_far = Truth { holds, fails: so_far.fails | (reached & next.fails) };
        }
        Ok(so_far)
    }
}
