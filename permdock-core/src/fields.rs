//! Field-level grants.

use serde::Serialize;
use serde_json::{Map, Value};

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

    /// The first member that `input` sets and that is not covered.
    pub(crate) fn uncovered(&self, input: &impl Serialize) -> Option<String> {
        self.0.as_ref()?;
        let Ok(Value::Object(members)) = serde_json::to_value(input) else {
            return Some(String::new());
        };
        members
            .into_iter()
            .find(|(name, value)| !value.is_null() && !self.covers(name))
            .map(|(name, _)| name)
    }
}
