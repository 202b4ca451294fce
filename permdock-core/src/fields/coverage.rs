//! Finds a field that an input sets, or may set unseen, and that its grant does not cover.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::value::RawValue;

use super::Fields;
use super::readable::Reader;
use super::written::Members;

/// The top level of the JSON that an input was read from.
#[derive(Clone, Debug)]
pub struct Sent {
    /// Each name, with whether its value is null. `None` for anything but an object, such as an
    /// array, from which serde fills a struct by position.
    members: Option<Vec<(String, bool)>>,
}

impl Sent {
    pub fn of(json: &[u8]) -> Self {
        let object = serde_json::from_slice::<BTreeMap<String, &RawValue>>(json).ok();
        let member = |(name, value): (String, &RawValue)| (name, value.get() == "null");
        Self { members: object.map(|object| object.into_iter().map(member).collect()) }
    }
}

impl Fields {
    /// The first such field. Its name is empty if the input's members cannot be told at all.
    pub(crate) fn uncovered(
        &self,
        input: &impl Serialize,
        reader: Option<Reader>,
        sent: Option<&Sent>,
    ) -> Option<String> {
        let covered = self.0.as_ref()?;
        let Some(Members { set, unset, .. }) = Members::of(input) else {
            return Some(String::new());
        };
        if let Some(name) = set.into_iter().find(|name| !self.covers(name)) {
            return Some(name);
        }

        // `Serialize` says nothing of a field that it always skips.
        let declared = reader.and_then(Reader::declared);
        let is_same = |one: &str, other: &str| match &declared {
            Some(declared) => declared.is_same(one, other),
            None => one == other,
        };
        let is_covered =
            |name: &str| self.covers(name) || covered.iter().any(|field| is_same(name, field));
        // A flattened map can have as many members as the caller likes.
        let unset: BTreeSet<String> = unset.into_iter().collect();
        let is_unset = |name: &str| {
            unset.contains(name)
                || declared.is_some() && unset.iter().any(|field| is_same(name, field))
        };
        match (sent.map(|sent| &sent.members), &declared) {
            (Some(Some(members)), _) => {
                let sets_nothing = |name: &str, is_null: bool| {
                    declared.as_ref().is_some_and(|declared| declared.ignores(name))
                        || is_null && is_unset(name)
                };
                (members.iter())
                    .find(|(name, is_null)| !sets_nothing(name, *is_null) && !is_covered(name))
                    .map(|(name, _)| format!("{name:.200}"))
            }
            (None, Some(declared)) => (declared.names.iter())
                .find(|name| !unset.contains(**name) && !is_covered(name) && !is_unset(name))
                .map(|&name| name.to_owned()),
            // Only the app's own code can make an input that has no `Deserialize`.
            (None, None) if reader.is_none() => None,
            _ => Some(String::new()),
        }
    }
}
