//! A row that shows only its covered fields.

use std::fmt;

use serde::ser::{Error, Serialize, Serializer};

use super::Fields;

/// A row that serialises without the fields that the call does not cover.
///
/// A permit dereferences to one if a rule of its permission restricts the row's fields.
#[derive(Clone)]
pub struct Redacted<Row> {
    /// The whole row, for the handler's own use.
    pub unredacted: Row,
    fields: Fields,
}

impl<Row> Redacted<Row> {
    #[doc(hidden)]
    pub fn new(unredacted: Row, fields: Fields) -> Self {
        Self { unredacted, fields }
    }
}

impl<Row: Serialize> Serialize for Redacted<Row> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields.redact(&self.unredacted).map_err(S::Error::custom)?.serialize(serializer)
    }
}

/// Prints none of the row.
impl<Row> fmt::Debug for Redacted<Row> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redacted").field("fields", &self.fields).finish_non_exhaustive()
    }
}
