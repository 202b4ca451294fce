//! A tool's input, which conditions read whole and approvers read redacted.

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::rules::Redacted;

/// A tool's whole input. It dereferences to the JSON as it was sent, so a condition can read
/// `call.arguments["path"]`. Shown, serialised or printed with `Debug`, it has its secrets redacted.
#[derive(Clone)]
pub struct ToolInput {
    pub(super) sent: Value,
    pub(super) shown: Redacted,
    /// The reason as release 0.1 bound it. It is not redacted, so it is kept where nothing prints it.
    pub(super) former_reason: String,
}

impl ToolInput {
    /// Serialises the input unredacted, so that the token binds its secrets too.
    pub(super) fn as_sent<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sent.serialize(serializer)
    }
}

impl Deref for ToolInput {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.sent
    }
}

impl PartialEq<Value> for ToolInput {
    fn eq(&self, other: &Value) -> bool {
        self.sent == *other
    }
}

impl Serialize for ToolInput {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.shown.input.serialize(serializer)
    }
}

impl fmt::Debug for ToolInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.input.fmt(f)
    }
}
