//! Taking a request or a signature back, and asking again.

use jiff::Timestamp;
use permdock_core::Identity;
use uuid::Uuid;

use super::lifecycle::later;
use super::model::{Bookkeeping, Request, RequestId, Status};

/// Someone whose login was revoked, or who has left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Leaver {
    id: String,
    issuer: Option<String>,
    tenant: Option<String>,
}

impl Leaver {
    /// The principal with this id, from any issuer and in every tenant.
    pub fn new(id: impl ToString) -> Self {
        Self { id: id.to_string(), issuer: None, tenant: None }
    }

    /// Only the one from this issuer.
    pub fn issuer(self, issuer: impl ToString) -> Self {
        Self { issuer: Some(issuer.to_string()), ..self }
    }

    /// Only in this tenant's requests.
    pub fn in_tenant(self, tenant: impl ToString) -> Self {
        Self { tenant: Some(tenant.to_string()), ..self }
    }

    fn is(&self, id: &str, issuer: Option<&String>, request: &Request) -> bool {
        self.id == id
            && self.issuer.as_ref().is_none_or(|own| Some(own) == issuer)
            && self.tenant.as_deref().is_none_or(|own| Some(own) == request.tenant())
    }
}

impl Request {
    /// The request once it is cancelled, or `None` if it has already ended.
    pub(crate) fn cancelled(
        &self,
        by: Option<&Identity>,
        why: Option<&str>,
        now: Timestamp,
    ) -> Option<Self> {
        let mut next = self.is_open().then(|| self.clone())?;
        next.status = Status::Cancelled;
        next.resolve(by, why.map(str::to_owned), now);
        Some(next)
    }

    pub(crate) fn was_made_by(&self, leaver: &Leaver) -> bool {
        leaver.is(&self.subject.principal.id, self.subject.principal.issuer.as_ref(), self)
    }

    /// The request with the leaver's signature voided, or `None` if they have not signed it or it
    /// has ended.
    pub(crate) fn without_signature_of(&self, leaver: &Leaver, now: Timestamp) -> Option<Self> {
        let mut next = match self.status {
            Status::Pending => self.clone(),
            // An answered request never reopens, so its requester must ask again.
            _ => self.cancelled(None, Some("A signature was voided."), now)?,
        };
        while let Some(position) = next
            .approvals
            .iter()
            .position(|signature| leaver.is(&signature.by, signature.issuer.as_ref(), self))
        {
            let mut signature = next.approvals.remove(position);
            signature.stage = None;
            next.voided.push(signature);
            next.bookkeeping.eligible.remove(position);
        }
        next.reseat();
        (next.voided.len() > self.voided.len()).then_some(next)
    }

    /// Whether `newer` shows that the row is no longer as this request's approvers would see it.
    pub(crate) fn is_superseded_by(&self, newer: &Self) -> bool {
        let (own, other) = (&self.bookkeeping, &newer.bookkeeping);
        // A record from an earlier release has only `version`.
        let order = |of: &Bookkeeping| of.row_order.or_else(|| of.version.as_ref()?.parse().ok());
        if order(own).zip(order(other)).is_some_and(|(own, other)| other < own) {
            // `newer` was asked later but saw an older version of the row, so it replaces nothing.
            return false;
        }
        let same_call_changed = own
            .digests
            .zip(other.digests)
            .is_some_and(|(own, other)| own.0 == other.0 && own.1 != other.1);
        let new_version = own
            .version
            .as_ref()
            .zip(other.version.as_ref())
            .is_some_and(|(own, other)| own != other);
        same_call_changed || new_version
    }

    pub(crate) fn is_repeatable(&self) -> bool {
        self.consumed_at.is_some() || self.status == Status::Rejected
    }

    /// A new pending request for the same call, which follows the token's `latest` one.
    pub(crate) fn repeated(&self, latest: &Self, now: Timestamp) -> Self {
        let bookkeeping = Bookkeeping {
            generation: latest.bookkeeping.generation.saturating_add(1),
            salt: Uuid::new_v4().simple().to_string(),
            revision: 0,
            eligible: Vec::new(),
            escalated: 0,
            resolver_issuer: None,
            last_entry: None,
            follows: Some(self.id),
            ..self.bookkeeping.clone()
        };
        Self {
            id: RequestId(Uuid::new_v4()),
            status: Status::Pending,
            approvals: Vec::new(),
            voided: Vec::new(),
            created_at: now,
            expires_at: later(now, bookkeeping.ttl),
            resolved_at: None,
            resolved_by: None,
            resolved_by_name: None,
            note: None,
            consumed_at: None,
            vouched: None,
            plan: None,
            repeats: Some(self.id),
            bookkeeping,
            ..self.clone()
        }
    }
}
