//! Canonical JSON from JSON text.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Unbindable, repeated_key};

/// Each level reads its text again, so the depth bounds the work.
const MAX_DEPTH: usize = 32;

/// Rewrites `json` canonically. A repeated key and nesting over 32 levels are refused.
pub fn canonical_text(json: &[u8]) -> Result<Vec<u8>, Unbindable> {
    let mut out = Vec::with_capacity(json.len());
    write(&mut out, serde_json::from_slice(json).map_err(Unbindable::new)?, 0)?;
    Ok(out)
}

fn write(out: &mut Vec<u8>, value: &RawValue, depth: usize) -> Result<(), Unbindable> {
    let text = value.get();
    if text.starts_with(['{', '[']) {
        if depth == MAX_DEPTH {
            return Err(Unbindable::new(format_args!("nested more than {MAX_DEPTH} levels deep")));
        }
        let mut failure = None;
        let container = Container { out, depth: depth + 1, failure: &mut failure };
        let read = serde_json::Deserializer::from_str(text).deserialize_any(container);
        failure.map_or(read.map_err(Unbindable::new), Err)
    } else {
        out.extend_from_slice(&scalar(value)?);
        Ok(())
    }
}

/// Only a string with an escape has another spelling.
fn scalar(value: &RawValue) -> Result<Cow<'_, [u8]>, Unbindable> {
    let text = value.get();
    if !text.contains('\\') {
        return Ok(text.as_bytes().into());
    }
    let respelt = serde_json::from_str(text).and_then(|text: String| serde_json::to_vec(&text));
    respelt.map(Cow::Owned).map_err(Unbindable::new)
}

/// A key in canonical form, and its value.
type Member<'a> = (Cow<'a, [u8]>, &'a RawValue);

struct Container<'a> {
    out: &'a mut Vec<u8>,
    depth: usize,
    /// Not passed through the parser, which would add a position that is relative to the fragment.
    failure: &'a mut Option<Unbindable>,
}

impl Container<'_> {
    fn write_object(&mut self, mut entries: Vec<Member<'_>>) -> Result<(), Unbindable> {
        entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(repeated_key(&pair[0].0));
        }
        self.out.push(b'{');
        for (position, (key, value)) in entries.iter().enumerate() {
            if position > 0 {
                self.out.push(b',');
            }
            self.out.extend_from_slice(key);
            self.out.push(b':');
            write(self.out, value, self.depth)?;
        }
        self.out.push(b'}');
        Ok(())
    }
}

impl<'de> Visitor<'de> for Container<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.out.push(b'[');
        let start = self.out.len();
        while let Some(item) = items.next_element()? {
            if self.out.len() > start {
                self.out.push(b',');
            }
            *self.failure = write(self.out, item, self.depth).err();
            if self.failure.is_some() {
                break;
            }
        }
        self.out.push(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = members.next_entry()? {
            entries.push((scalar(key).map_err(serde::de::Error::custom)?, value));
        }
        *self.failure = self.write_object(entries).err();
        Ok(())
    }
}
