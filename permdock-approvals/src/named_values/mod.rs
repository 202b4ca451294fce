//! Reads a struct from names and values: the parameters of a path, or the fields of a form.
//!
//! The crates that read forms know no files, and those that read files take no `Deserialize`.

mod upload;
mod values;

use std::collections::BTreeMap;

use serde::de::value::{Error, MapDeserializer};
use serde::de::{Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, forward_to_deserialize_any};

pub use self::upload::Upload;
use self::values::Values;

/// Each name with its values, in the order that they came.
#[derive(Default, Serialize)]
pub(crate) struct NamedValues(BTreeMap<String, Entries>);

#[derive(Default)]
struct Entries(Vec<Entry>);

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Entry {
    Text(String),
    #[cfg_attr(not(feature = "multipart"), allow(dead_code))]
    File(Upload),
}

impl Serialize for Entries {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(serializer),
            several => several.serialize(serializer),
        }
    }
}

impl NamedValues {
    pub(crate) fn add(&mut self, name: String, entry: Entry) {
        self.0.entry(name).or_default().0.push(entry);
    }
}

impl FromIterator<(String, String)> for NamedValues {
    fn from_iter<Pairs: IntoIterator<Item = (String, String)>>(pairs: Pairs) -> Self {
        let mut values = Self::default();
        pairs.into_iter().for_each(|(name, text)| values.add(name, Entry::Text(text)));
        values
    }
}

impl<'de> Deserializer<'de> for &NamedValues {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let entries = self.0.iter().map(|(name, entries)| (name.as_str(), Values(&entries.0)));
        visitor.visit_map(MapDeserializer::new(entries))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The names that `T` reads, if it is a struct that lists them.
pub(crate) fn field_names<T: for<'de> Deserialize<'de>>() -> Option<&'static [&'static str]> {
    let mut names = None;
    _ = T::deserialize(Probe(&mut names));
    names
}

struct Probe<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom(""))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = Some(names);
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
