//! The fields of a row or an input that a grant covers.

pub(crate) mod coverage;
pub(crate) mod redacted;

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::serde_internals::{Layout, is_spelling};

/// The fields that a granted call covers: all, unless every matching allow has `.fields([…])`.
///
/// It serialises as the list of their names in JSON, or as `null` for all.
#[derive(Clone, Default)]
pub struct Fields(Option<Arc<Covered>>);

struct Covered {
    /// Rust names.
    listed: Vec<&'static str>,
    /// Of the row or input that was decided on.
    layout: Layout,
}

impl Fields {
    /// The fields with these Rust names, of the row or input that `layout` describes.
    pub(crate) fn only(listed: Vec<&'static str>, layout: Layout) -> Self {
        Self(Some(Arc::new(Covered { layout: layout.assign(&listed), listed })))
    }

    pub(crate) fn listed(&self) -> Option<&[&'static str]> {
        self.0.as_ref().map(|covered| &*covered.listed)
    }

    /// Whether every field is covered.
    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the field with this Rust name is covered. Its spelling under `rename_all` works too.
    pub fn covers(&self, field: &str) -> bool {
        self.0.as_deref().is_none_or(|Covered { listed, layout }| {
            // A name given by `#[serde(rename)]` is not accepted, since it could be another field's
            // Rust name.
            listed.iter().any(|own| {
                *own == field
                    || is_spelling(own, field) && layout.names_of(own).any(|name| name == field)
            })
        })
    }

    /// `row` as JSON, without the members that are not covered.
    pub fn redact(&self, row: &impl Serialize) -> Result<Value, serde_json::Error> {
        let whole = serde_json::to_value(row)?;
        let Some(Covered { listed, layout }) = self.0.as_deref() else {
            return Ok(whole);
        };
        let Value::Object(mut members) = whole else {
            return Ok(Map::new().into());
        };
        let own = layout.moved_to(row).map(|own| own.assign(listed));
        members.retain(|name, _| own.as_ref().unwrap_or(layout).covers(listed, name));
        Ok(members.into())
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.0.as_deref().map(|Covered { listed, layout }| {
            let names = listed.iter().flat_map(|&field| {
                let unwritten = layout.names_of(field).next().is_none();
                layout.names_of(field).chain(unwritten.then_some(field))
            });
            names.filter(|name| layout.covers(listed, name)).collect::<Vec<_>>()
        });
        names.serialize(serializer)
    }
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.listed() == other.listed()
    }
}

impl Eq for Fields {}

impl fmt::Debug for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fields").field(&self.listed()).finish()
    }
}
