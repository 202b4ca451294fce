//! What an input's `Deserialize` would let a caller set.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::marker::PhantomData;
use std::mem::discriminant;

use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, forward_to_deserialize_any};
use serde_json::Value;

use super::serialized::{Member, members_of};

/// An input's `Deserialize`.
#[derive(Clone, Copy)]
pub struct Reader {
    pub(crate) names: Names,
    /// The members of the input that this JSON is read as.
    pub(crate) members: fn(Value) -> Option<Vec<Member>>,
}

/// Starts to deserialise an input, and stops at its first key.
#[derive(Clone, Copy)]
pub(crate) struct Names(fn(Probe<'_>));

/// Finds the [`Reader`] of a concrete type: an inherent constant is preferred to a trait's.
pub struct Input<T>(PhantomData<T>);

impl<T: Deserialize<'static> + Serialize> Input<T> {
    /// The reader of a `T` that implements `Deserialize`.
    pub const READER: Option<Reader> = Some(Reader {
        names: Names(|probe| _ = T::deserialize(probe)),
        members: |json| members_of(&T::deserialize(json).ok()?),
    });
}

/// Supplies [`Input::READER`] for a type without `Deserialize`.
pub trait NotReadable {
    /// There is none.
    const READER: Option<Reader> = None;
}

impl<T> NotReadable for Input<T> {}

impl Names {
    /// The names that the struct accepts, or none if it does not list them.
    #[inline]
    pub(crate) fn get(self) -> &'static [&'static str] {
        self.read(Key::None).names.unwrap_or_default()
    }

    /// `None` unless it reads a struct that lists its members, which one with `flatten` does not.
    pub(crate) fn declared(self) -> Option<Declared> {
        let first = self.read(Key::Position(0));
        let is_telling = first.field.is_some() && first.field != self.read(Key::Position(1)).field;
        Some(Declared { names: first.names?, reader: is_telling.then_some(self) })
    }

    #[inline]
    fn read(self, key: Key<'_>) -> Found {
        let mut found = Found::default();
        self.0(Probe { key, found: &mut found });
        found
    }
}

/// The members of a struct.
pub(crate) struct Declared {
    /// Aliases included.
    pub(crate) names: &'static [&'static str],
    /// `None` if probing cannot tell the fields apart, as with some hand-written `Deserialize`.
    reader: Option<Names>,
}

impl Declared {
    /// Whether the names are equal, or known to be aliases of one field.
    pub(crate) fn is_same(&self, one: &str, other: &str) -> bool {
        one == other || self.lead_to_one_field(Key::Name(one), Key::Name(other))
    }

    /// Whether a member of this name is known to be ignored: it reads as the same key as a position
    /// past the last field.
    pub(crate) fn ignores(&self, name: &str) -> bool {
        self.lead_to_one_field(Key::Name(name), Key::Position(u64::MAX))
    }

    fn lead_to_one_field(&self, one: Key<'_>, other: Key<'_>) -> bool {
        self.reader.is_some_and(|reader| {
            reader.read(one).field.is_some_and(|field| Some(field) == reader.read(other).field)
        })
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    None,
    Name(&'a str),
    Position(u64),
}

#[derive(Default)]
struct Found {
    names: Option<&'static [&'static str]>,
    /// A derived `Deserialize` reads a key as an enum with a variant for each field. This stands
    /// for the variant.
    field: Option<u64>,
}

struct Probe<'a> {
    key: Key<'a>,
    found: &'a mut Found,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no value to read")]
struct Stop;

impl de::Error for Stop {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        Err(Stop)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.found.names = Some(names);
        visitor.visit_map(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Stop> {
        let key: Result<K::Value, Stop> = match self.key {
            Key::None => Err(Stop),
            Key::Name(name) => seed.deserialize(name.into_deserializer()),
            Key::Position(position) => seed.deserialize(position.into_deserializer()),
        };
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        self.found.field = Some(hasher.hash_one(discriminant(&key?)));
        Err(Stop)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, _: V) -> Result<V::Value, Stop> {
        Err(Stop)
    }
}
