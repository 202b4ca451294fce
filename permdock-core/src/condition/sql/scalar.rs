//! The values that both databases compare as Rust does, and the types that have them.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use jiff::civil::DateTime;
use sea_query::{OptionEnum, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    Uuid(u128),
    Time(Moment),
    /// A label of a Postgres enum type.
    Label(Box<sea_query::Enum>),
}

/// A point in time. A date is its midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub(crate) kind: Kind,
    /// In UTC, for an instant. `None` outside the years that both databases read in one spelling.
    pub(crate) at: Option<DateTime>,
}

impl Scalar {
    /// What an app's own type converted to, unless that is NULL or has no exact comparison.
    pub(crate) fn converted(value: Value) -> Option<Self> {
        Some(match value {
            Value::Bool(value) => Self::Bool(value?),
            Value::TinyInt(value) => value?.scalar(),
            Value::SmallInt(value) => value?.scalar(),
            Value::Int(value) => value?.scalar(),
            Value::BigInt(value) => value?.scalar(),
            Value::TinyUnsigned(value) => value?.scalar(),
            Value::SmallUnsigned(value) => value?.scalar(),
            Value::Unsigned(value) => value?.scalar(),
            Value::BigUnsigned(value) => value?.scalar(),
            Value::Float(value) => value?.scalar(),
            Value::Double(value) => value?.scalar(),
            Value::Char(value) => value?.scalar(),
            Value::String(value) => Self::Text(value?),
            Value::Bytes(value) => Self::Bytes(value?),
            Value::Enum(OptionEnum::Some(label)) => Self::Label(label),
            other => Self::Uuid(uuid(&other.to_string())?),
        })
    }
}

/// `Value::Uuid` is known by how it prints. Naming it takes a feature of sea-query that breaks the
/// build of any binder which lacks the same one.
fn uuid(literal: &str) -> Option<u128> {
    let groups = literal.strip_prefix('\'')?.strip_suffix('\'')?.split('-');
    let is_uuid = groups.clone().map(str::len).eq([8, 4, 4, 4, 12]);
    u128::from_str_radix(&groups.collect::<String>(), 16).ok().filter(|_| is_uuid)
}

/// How the values of a type compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Integer,
    Float,
    Text,
    /// A time with a zone or an offset.
    Instant,
    /// A date and a time without one.
    Civil,
    Day,
    /// An app's own type, of which only equality is known.
    Converted,
    Unknown,
}

impl Kind {
    pub(crate) fn is_time(self) -> bool {
        matches!(self, Self::Instant | Self::Civil | Self::Day)
    }
}

/// Stands for a type, without its lifetimes, so that a constant can depend on it.
pub trait Class: 'static {
    const KIND: Kind;
    /// How many `Option`s are around it.
    const OPTIONS: u8 = 0;
}

macro_rules! classes {
    ($($class:ident)*) => {$(
        pub struct $class;

        impl Class for $class {
            const KIND: Kind = Kind::$class;
        }
    )*};
}

classes!(Bool Integer Float Text Instant Civil Day Converted Unknown);

pub struct Maybe<C>(PhantomData<C>);

impl<C: Class> Class for Maybe<C> {
    const KIND: Kind = C::KIND;
    const OPTIONS: u8 = C::OPTIONS + 1;
}

/// A type that needs no conversion by the app.
pub trait Standard {
    type Class: Class;
    fn scalar(&self) -> Scalar;
}

macro_rules! standard {
    ($class:ty, |$value:pat_param| $scalar:expr, $($ty:ty),*) => {$(
        impl Standard for $ty {
            type Class = $class;

            fn scalar(&self) -> Scalar {
                let $value = self;
                $scalar
            }
        }
    )*};
}

standard!(Bool, |value| Scalar::Bool(*value), bool);
standard!(
    Integer,
    |value| Scalar::Integer(*value as i128),
    i8,
    i16,
    i32,
    i64,
    isize,
    u8,
    u16,
    u32,
    u64,
    usize
);
standard!(Float, |value| Scalar::Float(f64::from(*value)), f32);
standard!(Float, |value| Scalar::Float(*value), f64);
standard!(Text, |value| Scalar::Text(value.to_string()), char, str, String, Cow<'_, str>);
// No column holds these types. They are listed so that an integer literal is `Standard` whichever
// type is inferred for it.
standard!(Unknown, |_| Scalar::Null, i128, u128);

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Standard + ?Sized> Standard for $pointer {
            type Class = T::Class;

            fn scalar(&self) -> Scalar {
                T::scalar(self)
            }
        }
    )*};
}

pointers!(&T, Box<T>, Rc<T>, Arc<T>);

impl<T: Standard> Standard for Option<T> {
    type Class = Maybe<T::Class>;

    fn scalar(&self) -> Scalar {
        self.as_ref().map_or(Scalar::Null, T::scalar)
    }
}
