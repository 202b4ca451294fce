//! Canonical JSON from a `Serialize` value.
//!
//! `serde_json` alone would write a hash set in a random order, and every infinity as `null`.

use std::ops::Range;

use serde::ser::{self, Serialize, Serializer};

use super::{Unbindable, canonical_text, repeated_key, write_scalar};
use crate::serde_internals::{is_embedded_json, is_hash_set};

type Written = Result<(), Unbindable>;

pub(super) struct Canonical<'a>(pub(super) &'a mut Vec<u8>);

impl<'a> Canonical<'a> {
    fn open(self, brackets: [u8; 2], variant: Option<&str>) -> Result<Container<'a>, Unbindable> {
        if let Some(variant) = variant {
            self.0.push(b'{');
            write_scalar(self.0, variant)?;
            self.0.push(b':');
        }
        self.0.push(brackets[0]);
        Ok(Container {
            start: self.0.len(),
            out: self.0,
            members: (brackets[0] == b'{').then(Vec::new),
            close: brackets[1],
            in_variant: variant.is_some(),
            embeds_json: false,
        })
    }

    fn float(self, value: impl Serialize + ToString, finite: bool) -> Written {
        if finite {
            return write_scalar(self.0, &value);
        }
        self.0.extend_from_slice(value.to_string().as_bytes());
        Ok(())
    }
}

macro_rules! scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method(self, value: $scalar) -> Written {
            write_scalar(self.0, &value)
        }
    )*};
}

impl<'a> Serializer for Canonical<'a> {
    type Ok = ();
    type Error = Unbindable;
    type SerializeSeq = Container<'a>;
    type SerializeTuple = Container<'a>;
    type SerializeTupleStruct = Container<'a>;
    type SerializeTupleVariant = Container<'a>;
    type SerializeMap = Container<'a>;
    type SerializeStruct = Container<'a>;
    type SerializeStructVariant = Container<'a>;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_i128: i128, serialize_u128: u128
    }

    fn serialize_f32(self, value: f32) -> Written {
        self.float(value, value.is_finite())
    }

    fn serialize_f64(self, value: f64) -> Written {
        self.float(value, value.is_finite())
    }

    fn serialize_unit(self) -> Written {
        write_scalar(self.0, &())
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'a>, Unbindable> {
        self.open(*b"[]", None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'a>, Unbindable> {
        self.open(*b"[]", None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Container<'a>, Unbindable> {
        self.open(*b"[]", None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'a>, Unbindable> {
        self.open(*b"[]", Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'a>, Unbindable> {
        self.open(*b"{}", None)
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Container<'a>, Unbindable> {
        Ok(Container { embeds_json: is_embedded_json(name), ..self.open(*b"{}", None)? })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Container<'a>, Unbindable> {
        self.open(*b"{}", Some(variant))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let mut container = self.open(*b"[]", None)?;
        if is_hash_set::<I>() {
            container.members = Some(Vec::new());
        }
        items.into_iter().try_for_each(|item| container.item(&item))?;
        container.finish()
    }
}

/// Where a member lies after its container's start. A set's members have an empty key.
struct Member {
    whole: Range<usize>,
    key: Range<usize>,
}

pub(super) struct Container<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    /// Kept only if they are to be sorted.
    members: Option<Vec<Member>>,
    close: u8,
    in_variant: bool,
    embeds_json: bool,
}

impl Container<'_> {
    fn begin_member(&mut self) {
        if self.out.len() > self.start {
            self.out.push(b',');
        }
        let offset = self.out.len() - self.start;
        if let Some(members) = &mut self.members {
            members.push(Member { whole: offset..offset, key: offset..offset });
        }
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        value.serialize(Canonical(self.out))?;
        if let Some(member) = self.members.as_mut().and_then(|members| members.last_mut()) {
            member.whole.end = self.out.len() - self.start;
        }
        Ok(())
    }

    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Written {
        self.begin_member();
        self.value(item)
    }

    fn key(&mut self, key: &(impl Serialize + ?Sized)) -> Written {
        self.begin_member();
        let start = self.out.len();
        key.serialize(Canonical(self.out))?;
        if self.out.get(start) != Some(&b'"') {
            // JSON writes a number that is a key as a string.
            let key = self.out.split_off(start);
            write_scalar(self.out, &String::from_utf8_lossy(&key))?;
        }
        if let Some(member) = self.members.as_mut().and_then(|members| members.last_mut()) {
            member.key.end = self.out.len() - self.start;
        }
        self.out.push(b':');
        Ok(())
    }

    fn sort(&mut self, mut members: Vec<Member>) -> Written {
        let written = &self.out[self.start..];
        let whole = |member: &Member| &written[member.whole.clone()];
        let key = |member: &Member| &written[member.key.clone()];
        members.sort_unstable_by_key(whole);
        // Sorting would hide which of a repeated key's values comes last.
        if let Some(pair) = members
            .windows(2)
            .find(|pair| !pair[0].key.is_empty() && key(&pair[0]) == key(&pair[1]))
        {
            return Err(repeated_key(key(&pair[0])));
        }
        if !members.is_sorted_by_key(|member| member.whole.start) {
            // The sorted copy goes after the members, and then takes their place.
            let end = self.out.len();
            for Member { whole, .. } in members {
                self.out.push(b',');
                self.out.extend_from_within(self.start + whole.start..self.start + whole.end);
            }
            self.out.drain(self.start..=end);
        }
        Ok(())
    }

    /// Replaces the object that has been written with the JSON that its one member holds.
    fn unwrap_json(self) -> Written {
        let member = self.members.as_ref().and_then(|members| members.first());
        let text = member.and_then(|member| self.out.get(self.start + member.key.end + 1..));
        let text: String =
            serde_json::from_slice(text.unwrap_or_default()).map_err(Unbindable::new)?;
        self.out.truncate(self.start - 1);
        self.out.extend(canonical_text(text.as_bytes())?);
        Ok(())
    }

    fn finish(mut self) -> Written {
        if self.embeds_json {
            return self.unwrap_json();
        }
        if let Some(members) = self.members.take() {
            self.sort(members)?;
        }
        self.out.push(self.close);
        if self.in_variant {
            self.out.push(b'}');
        }
        Ok(())
    }
}

macro_rules! containers {
    ($($container:ident { $($method:ident($($key:ident)?) => $write:ident),* })*) => {$(
        impl ser::$container for Container<'_> {
            type Ok = ();
            type Error = Unbindable;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Written {
                $(self.key($key)?;)?
                self.$write(value)
            })*

            fn end(self) -> Written {
                self.finish()
            }
        }
    )*};
}

containers! {
    SerializeSeq { serialize_element() => item }
    SerializeTuple { serialize_element() => item }
    SerializeTupleStruct { serialize_field() => item }
    SerializeTupleVariant { serialize_field() => item }
    SerializeMap { serialize_key() => key, serialize_value() => value }
    SerializeStruct { serialize_field(key) => value }
    SerializeStructVariant { serialize_field(key) => value }
}
