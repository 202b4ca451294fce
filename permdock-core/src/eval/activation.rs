//! Role activation and support access.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::call::Call;
use crate::outcome::denial::{Denial, Detail, Reason};
use crate::subject::membership::{Membership, Via};
use crate::table::vocabulary::{Elevation, Permission, Policy, role_name};

const MAX_JUSTIFICATION_CHARACTERS: usize = 2_000;

/// Whether a justification, or the reason for breaking the glass, is past its limit.
pub(crate) fn is_too_long(reason: &str) -> bool {
    reason.chars().nth(MAX_JUSTIFICATION_CHARACTERS).is_some()
}

/// The input of a permission marked `#[activates(Role, "1h")]` or `#[support(Role, "1h")]`.
///
/// Enforcing that permission yields the [`Membership`] for the app to store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Activation {
    /// Why it is needed, in at most 2,000 characters. Approvers see it.
    pub justification: String,
    /// For how long, if less than the longest that the vocabulary allows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u32>,
    /// For support access, and only then, the tenant whose consent is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
}

impl Activation {
    /// Asks for the longest time allowed.
    pub fn because(justification: impl Into<String>) -> Self {
        Self { justification: justification.into(), seconds: None, tenant: None }
    }

    /// Asks for a shorter time.
    pub fn lasting(self, duration: std::time::Duration) -> Self {
        Self { seconds: Some(u32::try_from(duration.as_secs()).unwrap_or(u32::MAX)), ..self }
    }

    /// Asks this tenant for support access.
    pub fn in_tenant(self, tenant: impl ToString) -> Self {
        Self { tenant: Some(tenant.to_string()), ..self }
    }
}

/// An activation, with the terms of its permission.
pub(crate) struct Asked<'a> {
    pub(crate) activation: &'a Activation,
    pub(crate) role: &'static str,
    pub(crate) seconds: u32,
    terms: Elevation,
}

pub(crate) fn asked<P: Permission>(call: Call<'_, P>) -> Option<Asked<'_>> {
    let terms = P::ELEVATION?;
    let activation: &Activation = (call.input? as &dyn Any).downcast_ref()?;
    let seconds = activation.seconds.unwrap_or(terms.longest);
    Some(Asked { activation, role: role_name(P::Policy::ROLES, terms.role), seconds, terms })
}

impl Asked<'_> {
    pub(crate) fn objection(&self) -> Option<Denial> {
        let Activation { justification, tenant, .. } = self.activation;
        let field = if justification.trim().is_empty() {
            return Some(Denial::new(Reason::ReasonRequired, None));
        } else if is_too_long(justification) {
            "justification"
        } else if !(1..=self.terms.longest).contains(&self.seconds) {
            "seconds"
        } else if tenant.is_some() != self.terms.support {
            "tenant"
        } else {
            return None;
        };
        Some(Denial::new(Reason::Validation, Some(Detail::Field { field: field.to_owned() })))
    }
}

impl<P: Permission> Call<'_, P> {
    /// The membership that the app is to store after this call, if the call activates a role or gives
    /// support access.
    pub fn elevated_membership(self) -> Option<Membership> {
        let Asked { activation, role, seconds, terms } = asked(self)?;
        Some(Membership {
            tenant: activation.tenant.clone().or(self.subject.identity()?.tenant),
            until: Some(self.now().saturating_add(seconds.into())),
            via: Some(if terms.support { Via::Support } else { Via::Elevated }),
            ..Membership::untenanted().roles([role])
        })
    }
}
