//! What the chain says of a call that breaks the glass or activates a role.

use std::any::Any;

use jiff::Timestamp;
use permdock_core::engine::{Evaluation, canonical_text, features};
use permdock_core::{Activation, Membership, Obligation, Permission};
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
    /// `elevation` is the membership that the call yields, and `approval` the request that it spends.
    pub(crate) fn of<P: Permission>(
        evaluation: &Evaluation<'_, P>,
        elevation: Option<&Membership>,
        approval: Option<&Request>,
    ) -> Option<Self> {
        if const { !features::<P>().glass && P::ELEVATION.is_none() } {
            return None;
        }
        let (call, grant) = (evaluation.call, &evaluation.grant);
        if !grant.breaks_glass && elevation.is_none() {
            return None;
        }
        let tenant = call.concerned_tenant();
        let by = call.subject.identity().map(|principal| {
            json!({ "id": principal.id, "issuer": principal.issuer, "actor": call.subject.actor() })
        });
        let activation =
            call.input.and_then(|input| (input as &dyn Any).downcast_ref::<Activation>());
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
            "permission": P::KEY,
            "row": call.place().row.map(|(_, id)| id.to_string()),
            "by": by,
            "reason": emergency.or_else(|| Some(activation?.justification.clone())),
            "membership": elevation,
        });
        Some(Self { tenant, entry })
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
