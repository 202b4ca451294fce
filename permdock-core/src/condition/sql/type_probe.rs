//! Learns what a condition's types can do in SQL, without failing to compile on any of them.
//!
//! Method lookup skips an `impl` whose bounds do not hold and follows `Deref`, so [`Of`] tries one
//! tier after another. The last fits every type.

use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;

use sea_query::Value;

use super::error::FilterError;
use super::formula::{Column, Formula, Operand};
use super::scalar::{Class, Converted, Kind, Maybe, Moment, Scalar, Standard, Unknown};

/// A type without a value, since a filter has no row.
pub struct Of<T: ?Sized, const TIER: u8 = 0>(PhantomData<*const T>);

impl<T: ?Sized> Clone for Of<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Of<T> {}

macro_rules! tiers {
    ($($tier:literal)*) => {$(
        impl<T: ?Sized> Deref for Of<T, $tier> {
            type Target = Of<T, { $tier + 1 }>;

            fn deref(&self) -> &Self::Target {
                &Of(PhantomData)
            }
        }
    )*};
}

tiers!(0 1 2 3 4 5);

/// A type that is yet to be inferred.
pub fn infer<T: ?Sized>() -> Of<T> {
    Of(PhantomData)
}

/// Generated code calls these to make the compiler infer `T` from an expression, often in a branch
/// that never runs.
impl<T: ?Sized> Of<T> {
    pub fn is(self, _: *const T) {}

    pub fn refer(self, value: &T) -> &T {
        value
    }

    pub fn borrowed<'a>(self) -> Option<&'a T> {
        None
    }
}

impl<T> Of<T> {
    pub fn pass(self, value: T) -> T {
        value
    }

    pub fn owned(self) -> Option<T> {
        None
    }
}

pub struct Matched<S: ?Sized, V: ?Sized>(PhantomData<S>, PhantomData<V>);

/// Its `unify` gives a literal or a generic variant the type of the scrutinee, if that fits.
pub fn matched<S: ?Sized, V: ?Sized>(_scrutinee: *const S, _value: &V) -> Of<Matched<S, V>> {
    infer()
}

macro_rules! matched {
    ($($tier:literal: $scrutinee:ty),*) => {$(
        impl<T> Of<Matched<$scrutinee, T>, $tier> {
            pub fn unify(&self) {}
        }
    )*};
}

matched!(0: T, 1: &T, 2: Option<T>, 3: Option<&T>, 4: &Option<T>, 5: Option<Option<T>>);

impl<T> Of<T, 6> {
    pub fn unify(&self) {}
}

/// Turns a `T` into a side of a comparison.
pub struct Reader<T: ?Sized, C>(fn(&T) -> Option<Scalar>, PhantomData<C>);

/// A column or a value, of class `C`.
pub struct Side<C>(pub(crate) Result<Operand, FilterError>, PhantomData<C>);

impl<T: ?Sized, C: Class> Reader<T, C> {
    pub fn column(&self, field: &'static str) -> Side<C> {
        let column = Column { field, kind: C::KIND, nullable: C::OPTIONS > 0 };
        Side(Ok(Operand::Column(column)), PhantomData)
    }

    pub fn value(&self, value: &T) -> Side<C> {
        let scalar = match self.0(value) {
            None => Err(FilterError::InexactValue(type_name::<T>())),
            Some(Scalar::Time(Moment { at: None, .. })) => Err(FilterError::TimeOutOfRange),
            Some(scalar) => Ok(scalar),
        };
        Side(scalar.map(Operand::Value), PhantomData)
    }
}

impl<T: Standard + ?Sized> Of<T> {
    pub fn reader(&self) -> Reader<T, T::Class> {
        Reader(|value| Some(value.scalar()), PhantomData)
    }
}

fn convert<T: Clone + Into<Value>>(value: Option<&T>) -> Option<Scalar> {
    value.map_or(Some(Scalar::Null), |value| Scalar::converted(value.clone().into()))
}

macro_rules! converted {
    ($($tier:literal: $ty:ty => $class:ty, |$value:ident| $inner:expr;)*) => {$(
        impl<'a, T: Clone + Into<Value> + 'a> Of<$ty, $tier> {
            pub fn reader(&self) -> Reader<$ty, $class> {
                Reader(|$value| convert::<T>($inner), PhantomData)
            }
        }
    )*};
}

converted! {
    1: Option<&'a T> => Maybe<Converted>, |value| *value;
    1: &'a Option<T> => Maybe<Converted>, |value| value.as_ref();
    2: Option<T> => Maybe<Converted>, |value| value.as_ref();
    2: &'a T => Converted, |value| Some(*value);
    3: T => Converted, |value| Some(value);
}

impl<T> Of<Option<Option<T>>, 1> {
    pub fn reader(&self) -> Reader<Option<Option<T>>, Unknown> {
        Reader(|_| None, PhantomData)
    }
}

impl<T> Of<Option<T>, 4> {
    pub fn reader(&self) -> Reader<Option<T>, Maybe<Unknown>> {
        Reader(|_| None, PhantomData)
    }
}

impl<T: ?Sized> Of<T, 5> {
    pub fn reader(&self) -> Reader<T, Unknown> {
        Reader(|_| None, PhantomData)
    }
}

/// Finds the value that prints as this text, if the type can be parsed.
pub struct Parser<T>(Option<fn(&str) -> Option<T>>);

fn parse<T: FromStr + Display>(text: &str) -> Option<T> {
    text.parse().ok().filter(|value: &T| value.to_string() == text)
}

impl<T: FromStr + Display> Of<T> {
    pub fn parser(&self) -> Parser<T> {
        Parser(Some(parse))
    }
}

impl<T: FromStr + Display> Of<Option<T>, 1> {
    pub fn parser(&self) -> Parser<Option<T>> {
        Parser(Some(|text| parse(text).map(Some)))
    }
}

impl<T> Of<T, 2> {
    pub fn parser(&self) -> Parser<T> {
        Parser(None)
    }
}

/// The rows whose field prints as one of some texts.
pub struct Spelled(pub(crate) Result<Formula, FilterError>);

impl<T, C: Class> Reader<T, C> {
    pub fn spelled(&self, field: &'static str, parser: Parser<T>, texts: &[&str]) -> Spelled {
        let one = |text: &&str| {
            let value = match (C::KIND, parser.0) {
                (Kind::Text, _) => Operand::Value(text.scalar()),
                (Kind::Unknown, _) | (_, None) => return Err(FilterError::UnreadableScope(field)),
                (_, Some(parse)) => match parse(text) {
                    Some(value) => self.value(&value).0?,
                    None => return Ok(Formula::FALSE),
                },
            };
            Ok(Formula::equal(self.column(field).0?, value))
        };
        Spelled(texts.iter().map(one).collect::<Result<Vec<_>, _>>().map(Formula::any))
    }
}

/// Selects the rows in which one column of an id spells one of these texts.
pub type IdColumn<'a> = &'a dyn Fn(&[&str]) -> Spelled;

impl Spelled {
    /// Selects the rows whose several columns spell one of `ids`, each of which is split in parts.
    pub(crate) fn by_parts(ids: &[Vec<String>], columns: &[IdColumn<'_>]) -> Self {
        let one = |parts: &Vec<String>| {
            let mut tests = columns.iter().zip(parts).map(|(column, part)| column(&[part]).0);
            tests.try_fold(Formula::TRUE, |all, test| Ok(all & test?))
        };
        let whole = ids.iter().filter(|parts| parts.len() == columns.len());
        Self(whole.map(one).collect::<Result<Vec<_>, _>>().map(Formula::any))
    }
}
