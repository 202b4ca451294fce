//! What an input's `Serialize` shows of it.

use std::fmt;

use serde::ser::{Impossible, SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// Finds the members that a value sets. JSON cannot say: there, `Some(None)` and a NaN are as null
/// as `None`. Whatever is neither `None` nor has members is an error.
struct Probe;

pub(super) enum Probed {
    Unset,
    Members(Members),
}

#[derive(Default)]
pub(super) struct Members {
    pub(super) set: Vec<String>,
    /// Those that are `None`, or that `skip_serializing_if` left out.
    pub(super) unset: Vec<String>,
    key: String,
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

impl Members {
    /// `None` if the value has no members.
    pub(super) fn of(value: &impl Serialize) -> Option<Self> {
        match value.serialize(Probe) {
            Ok(Probed::Members(members)) => Some(members),
            _ => None,
        }
    }

    fn add(&mut self, name: String, value: &(impl Serialize + ?Sized)) {
        match value.serialize(Probe) {
            Ok(Probed::Unset) => self.unset.push(name),
            _ => self.set.push(name),
        }
    }
}

impl SerializeStruct for Members {
    type Ok = Probed;
    type Error = fmt::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> fmt::Result {
        self.add(name.to_owned(), value);
        Ok(())
    }

    fn skip_field(&mut self, name: &'static str) -> fmt::Result {
        self.unset.push(name.to_owned());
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
        self.key = key;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        let name = std::mem::take(&mut self.key);
        self.add(name, value);
        Ok(())
    }

    fn end(self) -> Result<Probed, fmt::Error> {
        Ok(Probed::Members(self))
    }
}
