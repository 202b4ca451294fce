//! A subject by name, as it is stored and shown.

use serde::{Deserialize, Serialize};

use super::actor::Actor;
use crate::util::label::label;

/// A principal by name, as requests and events record it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The principal's id. With the issuer, it identifies a person.
    pub id: String,
    /// What people call them, cut at 200 characters. It is only shown, and never compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Who vouches for the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// The active tenant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// The known roles that the principal and its tenant-wide memberships state, without
    /// inherited ones.
    pub roles: Vec<String>,
}

impl Identity {
    /// The id, then the name in brackets if there is one. Escape it, as any user's text.
    pub fn label(&self) -> String {
        label(&self.id, self.name.as_deref())
    }
}

/// A subject by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Caller {
    /// On whose authority, unless it is anonymous.
    pub principal: Option<Identity>,
    /// Through which agent, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<Actor>,
}
