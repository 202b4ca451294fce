//! Length-prefixed fields, so that no two inputs can run together.

use std::fmt::Display;
use std::io::Write;

use crate::canonical::{Bindable, Unbindable};

const ABSENT: [u8; 4] = u32::MAX.to_le_bytes();

/// A growing list of fields, each a little-endian `u32` length and that many bytes.
#[derive(Default)]
pub(crate) struct Frames {
    pub(crate) bytes: Vec<u8>,
    /// The first value that could not be written. No request is ever made from such a list.
    pub(crate) failure: Option<Unbindable>,
}

impl Frames {
    #[inline]
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity), failure: None }
    }

    #[inline]
    pub(crate) fn number(&mut self, number: usize) {
        match u32::try_from(number) {
            Ok(number) => self.bytes.extend_from_slice(&number.to_le_bytes()),
            Err(_) => self.fail(Unbindable::new("a value is over 4 GiB")),
        }
    }

    #[inline]
    pub(crate) fn field(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len());
        self.bytes.extend_from_slice(bytes.as_ref());
    }

    #[inline]
    pub(crate) fn optional(&mut self, text: Option<&str>) {
        match text {
            Some(text) => self.field(text),
            None => self.bytes.extend_from_slice(&ABSENT),
        }
    }

    pub(crate) fn name(&mut self, name: Option<&dyn Display>) {
        match name {
            Some(name) => self.written(|bytes| write!(bytes, "{name}").map_err(Unbindable::new)),
            None => self.optional(None),
        }
    }

    pub(crate) fn value(&mut self, value: &dyn Bindable) {
        self.written(|bytes| value.write_canonical(bytes));
    }

    pub(crate) fn fail(&mut self, failure: Unbindable) {
        self.failure.get_or_insert(failure);
    }

    /// Writes in place, then fills in the length.
    fn written(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<(), Unbindable>) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&ABSENT);
        let length = write(&mut self.bytes).and_then(|()| {
            u32::try_from(self.bytes.len() - start - ABSENT.len()).map_err(Unbindable::new)
        });
        match length {
            Ok(length) => self.bytes[start..][..4].copy_from_slice(&length.to_le_bytes()),
            Err(failure) => self.fail(failure),
        }
    }
}
