//! What an enforced call gets when it may run.

use permdock_core::engine::Grant;
use permdock_core::{Fields, Membership, Obligation, Quota};

use crate::request::RequestId;

/// A call may run now, on these terms.
#[derive(Clone, Debug, Default)]
pub struct Clearance {
    /// The request that was spent on it, if it needed approval.
    pub request: Option<RequestId>,
    /// Boxed, because most calls have none.
    terms: Option<Box<Terms>>,
}

#[derive(Clone, Debug)]
struct Terms {
    obligations: Vec<Obligation>,
    quota: Option<Quota>,
    fields: Fields,
    elevation: Option<Membership>,
}

impl Clearance {
    /// `spent` is the quota's count with this call.
    pub(super) fn of(
        request: Option<RequestId>,
        grant: &Grant,
        spent: Option<u64>,
        elevation: Option<Membership>,
    ) -> Self {
        let ((quota, obligations), fields) = (grant.terms(spent), grant.fields.clone());
        let is_plain =
            quota.is_none() && obligations.is_empty() && fields.is_all() && elevation.is_none();
        let terms = (!is_plain).then(|| Box::new(Terms { obligations, quota, fields, elevation }));
        Self { request, terms }
    }

    /// What the caller owes alongside the call.
    pub fn obligations(&self) -> &[Obligation] {
        self.terms.as_ref().map_or(&[], |terms| &terms.obligations)
    }

    /// The quota that the call was counted against.
    pub fn quota(&self) -> Option<Quota> {
        self.terms.as_ref()?.quota
    }

    /// The fields that the call covers. An input was checked against them; a row that you return
    /// goes through [`Fields::redact`].
    pub fn fields(&self) -> Fields {
        self.terms.as_ref().map(|terms| terms.fields.clone()).unwrap_or_default()
    }

    /// The membership for the app to store, after an activation or a consent to support access.
    pub fn elevation(&self) -> Option<&Membership> {
        self.terms.as_ref()?.elevation.as_ref()
    }
}
