//! What an input's `Serialize` shows of it.

use std::borrow::Cow;
use std::fmt;

use serde::ser::{Impossible, SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::layout::Extent;
use super::type_names::{is_field_key, is_option};

/// A serializer that lists a value's members, and tells `None` from anything else. JSON cannot: it
/// writes `Some(None)` and NaN as `null` too. It fails on a value that is neither `None` nor has
/// members.
struct Probe;

enum Probed {
    Unset,
    Members(Members),
}

#[derive(Default)]
struct Members {
    found: Vec<Member>,
    /// The map's key that was read last, and whether a struct declares it.
    key: (String, bool),
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: Cow<'static, str>,
    pub(crate) state: State,
    /// Of the value that serde was given; empty if there was none.
    pub(crate) extent: Extent,
    /// Whether a struct declares it, as opposed to a map holding it.
    pub(crate) is_declared: bool,
    /// The covered field that it comes from, once a layout has assigned it.
    pub(crate) field: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Set,
    /// An `Option` that is `None`.
    None,
    /// Written as `None` by a function or by a type of the app's, which may mean more by it.
    Null,
    /// Left out by `skip_serializing_if`.
    Skipped,
}

macro_rules! plain_values {
    ($($method:ident($($argument:ty),*) -> $ok:ty;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$ok, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
}

type Never = Impossible<Probed, fmt::Error>;

impl Serializer for Probe {
    type Ok = Probed;
    type Error = fmt::Error;
    type SerializeMap = Members;
    type SerializeStruct = Members;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    fn serialize_none(self) -> Result<Probed, fmt::Error> {
        Ok(Probed::Unset)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Members, fmt::Error> {
        Ok(Members::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Members, fmt::Error> {
        Ok(Members::default())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        inner: &T,
    ) -> Result<Probed, fmt::Error> {
        inner.serialize(self)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, _: &T) -> Result<Probed, fmt::Error> {
        Err(fmt::Error)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: &T,
    ) -> Result<Probed, fmt::Error> {
        Err(fmt::Error)
    }

    plain_values! {
        serialize_bool(bool) -> Probed;
        serialize_i8(i8) -> Probed;
        serialize_i16(i16) -> Probed;
        serialize_i32(i32) -> Probed;
        serialize_i64(i64) -> Probed;
        serialize_u8(u8) -> Probed;
        serialize_u16(u16) -> Probed;
        serialize_u32(u32) -> Probed;
        serialize_u64(u64) -> Probed;
        serialize_f32(f32) -> Probed;
        serialize_f64(f64) -> Probed;
        serialize_char(char) -> Probed;
        serialize_str(&str) -> Probed;
        serialize_bytes(&[u8]) -> Probed;
        serialize_unit() -> Probed;
        serialize_unit_struct(&str) -> Probed;
        serialize_unit_variant(&str, u32, &str) -> Probed;
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&str, usize) -> Never;
        serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }
}

/// `None` if the value has no members.
pub(crate) fn members_of(value: &impl Serialize) -> Option<Vec<Member>> {
    match value.serialize(Probe) {
        Ok(Probed::Members(members)) => Some(members.found),
        _ => None,
    }
}

impl Members {
    fn add<T: Serialize + ?Sized>(
        &mut self,
        name: Cow<'static, str>,
        is_declared: bool,
        value: &T,
    ) {
        let state = match value.serialize(Probe) {
            Ok(Probed::Unset) if is_option::<T>() => State::None,
            Ok(Probed::Unset) => State::Null,
            _ => State::Set,
        };
        self.found.push(Member {
            name,
            state,
            extent: Extent::of(value),
            is_declared,
            field: None,
        });
    }
}

impl SerializeStruct for Members {
    type Ok = Probed;
    type Error = fmt::Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> fmt::Result {
        self.add(name.into(), true, value);
        Ok(())
    }

    fn skip_field(&mut self, name: &'static str) -> fmt::Result {
        let (state, extent) = (State::Skipped, Extent::default());
        self.found.push(Member {
            name: name.into(),
            state,
            extent,
            is_declared: true,
            field: None,
        });
        Ok(())
    }

    fn end(self) -> Result<Probed, fmt::Error> {
        Ok(Probed::Members(self))
    }
}

/// A struct with a flattened field serialises as a map.
impl SerializeMap for Members {
    type Ok = Probed;
    type Error = fmt::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        let Ok(Value::String(key)) = serde_json::to_value(key) else {
            return Err(fmt::Error);
        };
        self.key = (key, is_field_key::<T>());
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        let (name, is_declared) = std::mem::take(&mut self.key);
        self.add(name.into(), is_declared, value);
        Ok(())
    }

    fn end(self) -> Result<Probed, fmt::Error> {
        Ok(Probed::Members(self))
    }
}
