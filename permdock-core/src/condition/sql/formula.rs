//! A set of rows, as a formula that is true or false for each and never NULL. Building one
//! simplifies its constants and pushes its negations down to the tests.

use std::ops::{BitAnd, BitOr, Not};

use super::scalar::{Kind, Scalar};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    /// The field's path, with dots.
    pub field: &'static str,
    pub kind: Kind,
    pub nullable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Column(Column),
    Value(Scalar),
}

/// Where in a text another is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// `contains`.
    Anywhere,
    /// `starts_with`.
    Start,
    /// `ends_with`.
    End,
}

/// Apart from `Null`, each is false where one of its columns is NULL.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Null(Column),
    In(Column, Vec<Scalar>),
    Same(Column, Column),
    Less {
        small: Operand,
        large: Operand,
        or_equal: bool,
    },
    Search {
        text: Operand,
        part: Operand,
        search: Search,
    },
    /// The source confers the relation at this position on the principal.
    Related(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Test { test: Test, holds: bool },
    Join { any: bool, terms: Vec<Formula> },
}

impl Operand {
    fn is_null(&self) -> Formula {
        match self {
            Self::Column(column) if column.nullable => Test::Null(*column).into(),
            other => (*other == Self::Value(Scalar::Null)).into(),
        }
    }

    /// Whether it is neither equal to any value, nor above or below one.
    fn is_incomparable(&self) -> bool {
        match self {
            Self::Value(Scalar::Float(value)) => value.is_nan(),
            other => *other == Self::Value(Scalar::Null),
        }
    }

    fn is_beyond_any_column(&self) -> bool {
        matches!(self, Self::Value(Scalar::Integer(value)) if i64::try_from(*value).is_err())
    }
}

impl Formula {
    pub const TRUE: Self = Self::Join { any: false, terms: Vec::new() };
    pub const FALSE: Self = Self::Join { any: true, terms: Vec::new() };

    /// Rust's `==`, for which `None` equals `None`.
    pub fn equal(a: Operand, b: Operand) -> Self {
        let both_null = a.is_null() & b.is_null();
        if [&a, &b].iter().any(|side| side.is_incomparable() || side.is_beyond_any_column()) {
            return both_null;
        }
        match (a, b) {
            (Operand::Column(a), Operand::Column(b)) => both_null | Test::Same(a, b).into(),
            (Operand::Column(column), Operand::Value(value))
            | (Operand::Value(value), Operand::Column(column)) => {
                Test::In(column, vec![value]).into()
            }
            (Operand::Value(a), Operand::Value(b)) => (a == b).into(),
        }
    }

    /// Rust's `<` or `<=`, for which `None` is the least.
    pub fn less(small: Operand, large: Operand, or_equal: bool) -> Self {
        let by_null = small.is_null() & (!large.is_null() | or_equal.into());
        // Only a `u64` is ever out of range, so it is above every column.
        let by_value =
            if small.is_incomparable() || large.is_incomparable() || small.is_beyond_any_column() {
                Self::FALSE
            } else if large.is_beyond_any_column() {
                return Self::TRUE;
            } else {
                Test::Less { small, large, or_equal }.into()
            };
        by_null | by_value
    }

    pub fn search(text: Operand, part: Operand, search: Search) -> Self {
        match &part {
            Operand::Value(Scalar::Text(part)) if part.is_empty() => Self::TRUE,
            _ => Test::Search { text, part, search }.into(),
        }
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::join(false, terms)
    }

    /// `||`. Terms that all alternatives share are factored out, so that an index can serve them.
    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        let alternatives = match Self::join(true, terms) {
            Self::Join { any: true, terms } if !terms.is_empty() => terms,
            single => return single,
        };
        let is_common =
            |demand: &&Self| alternatives.iter().all(|one| one.demands().contains(demand));
        let first = alternatives.iter().take(1).flat_map(Self::demands);
        let common: Vec<Self> = first.filter(is_common).cloned().collect();
        if common.is_empty() {
            return Self::Join { any: true, terms: alternatives };
        }
        let rest = Vec::from_iter(alternatives.iter().map(|one| {
            Self::all(one.demands().iter().filter(|demand| !common.contains(demand)).cloned())
        }));
        Self::all(common) & Self::any(rest)
    }

    fn demands(&self) -> &[Self] {
        match self {
            Self::Join { any: false, terms } => terms,
            single => std::slice::from_ref(single),
        }
    }

    fn join(any: bool, given: impl IntoIterator<Item = Self>) -> Self {
        let mut terms = Vec::new();
        for term in given {
            match term {
                Self::Join { any: same, terms: inner } if same == any => {
                    inner.into_iter().for_each(|term| term.add_to(&mut terms, any));
                }
                Self::Join { terms: inner, .. } if inner.is_empty() => return any.into(),
                term => term.add_to(&mut terms, any),
            }
        }
        if terms.len() == 1 { terms.swap_remove(0) } else { Self::Join { any, terms } }
    }

    /// Leaves out a repeated term, and keeps one list for each column.
    fn add_to(mut self, terms: &mut Vec<Self>, any: bool) {
        for earlier in terms.iter_mut() {
            if *earlier == self {
                return;
            }
            if let Some(((column, list), (same, more))) = earlier.list(any).zip(self.list(any))
                && column == same
            {
                return list.append(more);
            }
        }
        terms.push(self);
    }

    fn list(&mut self, wanted: bool) -> Option<(Column, &mut Vec<Scalar>)> {
        match self {
            Self::Test { test: Test::In(column, list), holds } if *holds == wanted => {
                Some((*column, list))
            }
            _ => None,
        }
    }
}

impl From<bool> for Formula {
    fn from(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

impl From<Test> for Formula {
    fn from(test: Test) -> Self {
        Self::Test { test, holds: true }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Test { test, holds } => Self::Test { test, holds: !holds },
            Self::Join { any, terms } => {
                Self::Join { any: !any, terms: terms.into_iter().map(Self::not).collect() }
            }
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
