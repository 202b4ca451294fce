//! All that a subject may carry beside its principal.

use std::sync::Arc;

use super::actor::Actor;
use super::assurance::Assurance;
use super::membership::Membership;
use crate::condition::given::ContextSlot;
use crate::outcome::denial::Reason;

#[derive(Clone, Default)]
pub struct Circumstances {
    pub(crate) actor: Option<Actor>,
    pub(crate) scopes: Scopes,
    pub(crate) read_only: bool,
    pub(crate) assurance: Assurance,
    pub(crate) context: ContextSlot,
    pub(crate) emergency: Option<Emergency>,
    /// Only those of the active tenant.
    pub(crate) memberships: Vec<Membership>,
    /// Whether the active tenant counts only with a membership in it.
    pub(crate) needs_membership: bool,
    /// Only those of the active tenant.
    pub(crate) custom_roles: Vec<Arc<Custom>>,
}

#[derive(Clone, Default)]
pub(crate) enum Scopes {
    #[default]
    Unstated,
    All,
    Only(Vec<String>),
}

#[derive(Clone)]
pub(crate) struct Emergency {
    pub(crate) purpose: String,
    pub(crate) reason: String,
}

#[derive(Debug)]
pub(crate) struct Custom {
    pub(crate) tenant: String,
    pub(crate) name: String,
    pub(crate) keys: Vec<&'static str>,
    pub(crate) retired: Vec<String>,
}

impl Circumstances {
    pub(crate) fn undelegated(&self, scope: &str, only_reads: bool) -> Option<Reason> {
        match &self.scopes {
            Scopes::Unstated if self.actor.is_some() => Some(Reason::NoDelegation),
            Scopes::Only(held) if !held.iter().any(|held| held == scope) => {
                Some(Reason::NotDelegated)
            }
            _ => (self.read_only && !only_reads).then_some(Reason::NotDelegated),
        }
    }

    pub(crate) fn has_expiry(&self) -> bool {
        self.memberships.iter().any(|membership| membership.until.is_some())
    }

    pub(crate) fn custom_role(&self, name: &str) -> Option<&Custom> {
        self.custom_roles.iter().map(Arc::as_ref).find(|role| role.name == name)
    }
}
