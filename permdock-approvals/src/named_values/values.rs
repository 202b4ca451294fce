//! Reads the values of one name as the type that a field asks for.

use serde::de::value::{Error, SeqDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Entry, Upload};

#[derive(Clone, Copy)]
pub(super) struct Values<'a>(pub(super) &'a [Entry]);

impl<'a> Values<'a> {
    /// Parsers disagree on which of two values counts, so a repeated one is refused.
    fn only(self) -> Result<&'a Entry, Error> {
        match self.0 {
            [only] => Ok(only),
            _ => Err(Error::custom("it is given more than once")),
        }
    }

    fn text(self) -> Result<&'a str, Error> {
        match self.only()? {
            Entry::Text(text) => Ok(text),
            Entry::File(_) => Err(Error::custom("expected a value, and got a file")),
        }
    }
}

impl<'a> IntoDeserializer<'_> for Values<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! parsed {
    ($($method:ident $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.text()?.parse().map_err(Error::custom)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Values<'_> {
    type Error = Error;

    parsed! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_i128 visit_i128, deserialize_u8 visit_u8,
        deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_u128 visit_u128,
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(finite(self.text()?, f32::is_finite)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(finite(self.text()?, f64::is_finite)?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.text()? {
            // A browser sends `on` for a ticked box.
            "true" | "on" | "1" => visitor.visit_bool(true),
            "false" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(Error::custom("expected `true` or `false`")),
        }
    }

    /// A browser sends an empty value for a field that was left blank.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            [Entry::Text(text)] if text.is_empty() => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.0.chunks(1).map(Values)))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name != Upload::SERDE_NAME {
            return visitor.visit_newtype_struct(self);
        }
        match self.only()? {
            Entry::File(file) => visitor.visit_seq(SeqDeserializer::new(file.parts().into_iter())),
            Entry::Text(_) => Err(Error::custom("expected a file")),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.text()?.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier
    }
}

/// JSON cannot say `NaN`, and it would slip past a rule such as `amount > 100.0`.
fn finite<Float: std::str::FromStr + Copy>(
    text: &str,
    is_finite: fn(Float) -> bool,
) -> Result<Float, Error> {
    text.parse()
        .ok()
        .filter(|&number| is_finite(number))
        .ok_or_else(|| Error::custom("expected a number"))
}
