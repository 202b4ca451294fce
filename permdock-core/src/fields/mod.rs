//! Field-level grants.

mod coverage;
mod readable;
mod written;

use serde::Serialize;
use serde_json::{Map, Value};

pub use self::coverage::Sent;
pub use self::readable::{Input, NotReadable, Reader};

/// The fields that a granted call covers: all, unless every matching allow has `.fields([…])`.
///
/// Fields are known by their Rust names, so one that serde renames is never covered in JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Fields(pub(crate) Option<Vec<&'static str>>);

impl Fields {
    /// Whether every field is covered.
    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// Whether this field is covered.
    pub fn covers(&self, field: &str) -> bool {
        self.0.as_ref().is_none_or(|covered| covered.contains(&field))
    }

    /// `row` as JSON, without the members that are not covered.
    pub fn redact(&self, row: &impl Serialize) -> Result<Value, serde_json::Error> {
        Ok(match serde_json::to_value(row)? {
            whole if self.is_all() => whole,
            Value::Object(members) => {
                members.into_iter().filter(|(name, _)| self.covers(name)).collect()
            }
            _ => Map::new().into(),
        })
    }
}
