//! What the chain says of a call that breaks the glass or activates a role.

use jiff::Timestamp;
use permdock_core::engine::{Part, canonical_text};
use permdock_core::{Obligation, Policy, Subject};
use serde_json::{Value, json};

use super::entry::VERSION;
use super::witness::{ENTRY_TYPE, Keyring};
use crate::error::BoxError;
use crate::request::Request;

/// The record of one use of elevated access. Its time is added when it is written.
pub(crate) struct Elevated {
    pub(crate) tenant: Option<String>,
    entry: Value,
}

impl Elevated {
    /// `approval` is the request that the call spends.
    pub(crate) fn of<V: Policy>(
        subject: &Subject<V>,
        part: &Part,
        approval: Option<&Request>,
    ) -> Option<Self> {
        let Part { grant, elevation, tenant, .. } = part;
        if !grant.breaks_glass && elevation.is_none() {
            return None;
        }
        let by = subject.identity().map(|principal| {
            json!({ "id": principal.id, "issuer": principal.issuer, "actor": subject.actor() })
        });
        let (membership, justification) = elevation.clone().unzip();
        let emergency = grant.terms(None).1.into_iter().find_map(|owed| match owed {
            Obligation::Justify { reason } => Some(reason),
            _ => None,
        });
        let entry = json!({
            "v": VERSION,
            "id": uuid::Uuid::new_v4(),
            "type": if grant.breaks_glass { "access.break-glass" } else { "access.activated" },
            "tenant": tenant,
            "request": approval.map(|request| request.id),
            "permission": part.permission,
            "row": part.row,
            "by": by,
            "reason": emergency.or(justification),
            "membership": membership,
        });
        Some(Self { tenant: tenant.clone(), entry })
    }

    /// The entry for this use.
    pub(crate) fn entry(&self, at: Timestamp, keys: Option<&Keyring>) -> Result<String, BoxError> {
        let mut entry = self.entry.clone();
        entry["at"] = json!(at);
        let mut text = String::from_utf8(canonical_text(&serde_json::to_vec(&entry)?)?)?;
        keys.iter().for_each(|keys| keys.witness(ENTRY_TYPE, &mut text));
        Ok(text)
    }
}
