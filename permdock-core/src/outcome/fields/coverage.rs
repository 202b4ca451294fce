//! Finds a field that an input sets, or may set unseen, and that its grant does not cover.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::value::RawValue;

use super::{Covered, Fields};
use crate::serde_internals::{Member, Reader, State};

/// The top level of the JSON that an input was read from.
#[derive(Clone, Debug)]
pub struct Sent {
    /// Each name, with whether its value is null. `None` for anything but an object, such as an
    /// array, from which serde fills a struct by position.
    members: Option<Vec<(String, bool)>>,
}

impl Sent {
    /// Reads the top level of a request's body.
    pub fn of(json: &[u8]) -> Self {
        let object = serde_json::from_slice::<BTreeMap<String, &RawValue>>(json).ok();
        let member = |(name, value): (String, &RawValue)| (name, value.get() == "null");
        Self { members: object.map(|object| object.into_iter().map(member).collect()) }
    }
}

impl Fields {
    /// The first field that the input sets and this grant does not cover. The name is empty if the
    /// input's members cannot be determined.
    pub(crate) fn uncovered(
        &self,
        input: &impl Serialize,
        reader: Option<Reader>,
        sent: Option<&Sent>,
    ) -> Option<String> {
        let Covered { listed, layout } = self.0.as_deref()?;
        let Some(members) = &layout.members else {
            return Some(String::new());
        };
        let (covered, others): (Vec<_>, Vec<_>) =
            members.iter().partition(|member| member.field.is_some());
        let set = others.iter().copied().find(|member| member.state == State::Set);
        if let Some(member) = set.or_else(|| cleared(input, &others, reader?)) {
            return Some(member.name.to_string());
        }

        // A field that `Serialize` always skips can still be set, so `Deserialize` is asked for its
        // names too.
        let declared = reader.and_then(|reader| reader.names.declared());
        let covered = covered.iter().map(|member| &*member.name);
        let covered =
            covered.chain(listed.iter().copied().filter(|name| layout.covers(listed, name)));
        let covered: BTreeSet<&str> = covered.collect();
        // An alias is resolved by the derived `Deserialize`, so only a declared member has one.
        let is_among = |names: &BTreeSet<&str>, name: &str| {
            names.contains(name)
                || declared
                    .as_ref()
                    .is_some_and(|declared| names.iter().any(|own| declared.is_same(name, own)))
        };
        // Collected into a set, because a flattened map can have as many members as the caller
        // sends.
        let unset = members.iter().filter(|member| match member.state {
            State::Set => false,
            // In a body, a type of the app's own may take `null` for an order to clear the field.
            State::Null => sent.is_none() || !layout.owner.holds(member.extent),
            State::None | State::Skipped => true,
        });
        let unset: BTreeSet<&str> = unset.map(|member| &*member.name).collect();
        let is_unset = |name: &str| is_among(&unset, name);
        let is_covered = |name: &str| is_among(&covered, name) || layout.covers(listed, name);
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

/// Finds a member that serialises as `None` only because the caller sent `null`, such as a
/// `Some(None)` under serde_with. It tells the handler to clear the field, so it counts as set.
fn cleared<'a>(
    input: &impl Serialize,
    uncovered: &[&'a Member],
    reader: Reader,
) -> Option<&'a Member> {
    let mut nulls = uncovered
        .iter()
        .copied()
        .filter(|member| member.is_declared && member.state == State::Null);
    nulls.find(|null| {
        let without = serde_json::to_value(input).ok().and_then(|mut json| {
            json.as_object_mut()?.remove(&*null.name);
            (reader.members)(json)
        });
        without.is_some_and(|members| {
            !members.iter().any(|member| member.name == null.name && member.state == State::Null)
        })
    })
}
