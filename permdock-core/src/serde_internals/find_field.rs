//! Reads the tenant or team that an input names in a field which the vocabulary does not declare.
//!
//! Neither a macro nor a trait bound can ask whether a struct has a field, so this asks the input's
//! `Serialize`. It enters only the member that it looks for, and does not allocate.

use std::fmt::{self, Display};

use serde::ser::{self, Serialize, Serializer};

use super::deserialized::Names;
use super::rename_all::is_spelling;

/// The Rust names that lead to a field, such as `["meta", "org"]`.
pub type Path = &'static [&'static str];

/// Receives each value that is found. It gets `None` for a field that is cleared, is never
/// serialised or is not a scalar.
type Hear<'a> = &'a mut dyn FnMut(Option<&dyn Display>);

/// Calls `hear` with what the input has at each of `paths`. It is not called for a field that is
/// `None`.
#[inline]
pub(crate) fn each_value(
    input: &impl Serialize,
    names: Option<Names>,
    paths: &[Path],
    hear: Hear<'_>,
) {
    for &path in paths {
        let mut search = Search { hear, is_written: false };
        let failed = input.serialize(Finder { search: &mut search, path, at: At::Input }).is_err();
        // A caller can set a field that `Serialize` always skips.
        let is_hidden = || {
            let readable = names.map(Names::get).unwrap_or_default();
            readable.iter().any(|name| rest(path, name).is_some())
        };
        if failed || !search.is_written && is_hidden() {
            hear(None);
        }
    }
}

/// What is left of `path` inside the member `name`, if it leads there.
#[inline(always)]
fn rest(path: Path, name: &str) -> Option<Path> {
    path.split_first().filter(|(field, _)| is_spelling(field, name)).map(|(_, rest)| rest)
}

struct Search<'a> {
    hear: Hear<'a>,
    is_written: bool,
}

#[derive(Clone, Copy)]
enum At {
    /// The input itself, one of its variants or one of its elements.
    Input,
    Field,
    /// Inside a field's `Some`, where a `None` clears it.
    Set,
    /// A map's key, and once that is read, the rest of the path if it leads into the value.
    Key(Option<Path>),
}

struct Finder<'s, 'a> {
    search: &'s mut Search<'a>,
    path: Path,
    at: At,
}

/// After a map's key is read, the rest of the path if that key is on it. Otherwise `None`.
type Found = Result<Option<Path>, fmt::Error>;

impl Finder<'_, '_> {
    #[inline(always)]
    fn value(self, value: &dyn Display) -> Found {
        if let At::Field | At::Set = self.at {
            (self.search.hear)(Some(value));
        }
        Ok(None)
    }

    #[inline(always)]
    fn enter(&mut self, path: Path, at: At, value: &(impl Serialize + ?Sized)) -> Found {
        value.serialize(Finder { search: self.search, path, at })
    }

    #[inline(always)]
    fn member(&mut self, rest: Option<Path>, value: &(impl Serialize + ?Sized)) -> fmt::Result {
        let Some(rest) = rest else {
            return Ok(());
        };
        self.search.is_written = true;
        self.enter(rest, At::Field, value).map(drop)
    }

    /// Enters a struct or a map. At the end of the path that is an error, since a scalar is
    /// expected there.
    #[inline(always)]
    fn members(self) -> Result<Self, fmt::Error> {
        if self.path.is_empty() { Err(fmt::Error) } else { Ok(self) }
    }
}

macro_rules! plain_values {
    ($($method:ident($ty:ty))*) => {$(
        #[inline(always)]
        fn $method(self, value: $ty) -> Found {
            self.value(&value)
        }
    )*};
}

macro_rules! openers {
    ($($method:ident($($argument:ty),*) => $open:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $(_: $argument),*) -> Result<Self, fmt::Error> {
            $open(self)
        }
    )*};
}

impl Serializer for Finder<'_, '_> {
    type Ok = Option<Path>;
    type Error = fmt::Error;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStructVariant = Self;

    plain_values! {
        serialize_bool(bool) serialize_char(char) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128)
    }

    openers! {
        serialize_seq(Option<usize>) => Ok;
        serialize_tuple(usize) => Ok;
        serialize_tuple_struct(&str, usize) => Ok;
        serialize_tuple_variant(&str, u32, &str, usize) => Ok;
        serialize_map(Option<usize>) => Self::members;
        serialize_struct(&str, usize) => Self::members;
        serialize_struct_variant(&str, u32, &str, usize) => Self::members;
    }

    #[inline(always)]
    fn serialize_str(self, text: &str) -> Found {
        match self.at {
            At::Key(_) => Ok(rest(self.path, text)),
            _ => self.value(&text),
        }
    }

    fn serialize_bytes(self, _: &[u8]) -> Found {
        if let At::Field | At::Set = self.at { Err(fmt::Error) } else { Ok(None) }
    }

    fn serialize_none(self) -> Found {
        if let At::Set = self.at { Err(fmt::Error) } else { Ok(None) }
    }

    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Found {
        let at = if let At::Field = self.at { At::Set } else { self.at };
        self.enter(self.path, at, value)
    }

    fn serialize_unit(self) -> Found {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Found {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Found {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, inner: &T) -> Found {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        inner: &T,
    ) -> Found {
        inner.serialize(self.members()?)
    }
}

macro_rules! compounds {
    ($($compound:ident $items:tt)*) => {$(compounds!(@one $compound $items);)*};
    (@one $compound:ident { $($item:tt)* }) => {
        impl ser::$compound for Finder<'_, '_> {
            type Ok = Option<Path>;
            type Error = fmt::Error;

            $($item)*

            fn end(self) -> Found {
                Ok(None)
            }
        }
    };
}

macro_rules! element {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> fmt::Result {
            self.enter(self.path, self.at, element).map(drop)
        }
    };
}

macro_rules! field {
    () => {
        #[inline(always)]
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> fmt::Result {
            self.member(rest(self.path, name), value)
        }

        #[inline(always)]
        fn skip_field(&mut self, name: &str) -> fmt::Result {
            self.member(rest(self.path, name), &())
        }
    };
}

compounds! {
    SerializeSeq { element!(serialize_element); }
    SerializeTuple { element!(serialize_element); }
    SerializeTupleStruct { element!(serialize_field); }
    SerializeTupleVariant { element!(serialize_field); }
    SerializeStruct { field!(); }
    SerializeStructVariant { field!(); }
    SerializeMap {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
            self.at = At::Key(self.enter(self.path, At::Key(None), key)?);
            Ok(())
        }

        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
            self.member(if let At::Key(rest) = self.at { rest } else { None }, value)
        }
    }
}
