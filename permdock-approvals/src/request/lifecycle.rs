//! Opening, expiring and consuming a request.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use permdock_core::Identity;
use permdock_core::engine::{Outcome, Part, Proposal};
use permdock_core::{Signers, Stage};
use uuid::Uuid;

use super::model::{
    Bookkeeping, FORMAT, Request, RequestCheck, RequestId, Requester, ResourceRef, Status,
};
use super::showing::likeness;
use crate::legible::inert_name;

pub(super) fn later(start: Timestamp, seconds: u32) -> Timestamp {
    start.checked_add(SignedDuration::from_secs(seconds.into())).unwrap_or(Timestamp::MAX)
}

impl ResourceRef {
    pub(crate) fn of(part: &Part) -> Self {
        Self { kind: part.resource.to_owned(), id: part.row.clone() }
    }
}

impl Request {
    /// A new pending request, which follows `previous` for the same token.
    pub(crate) fn open(
        proposal: &Proposal,
        adapter: &str,
        previous: Option<&Self>,
        now: Timestamp,
    ) -> Self {
        let Proposal { permission, resource, principal, approvers, .. } = proposal;
        let through =
            proposal.actor.as_ref().map(|actor| format!(" through {}", inert_name(&actor.id)));
        let on = proposal.row.as_ref().map(|row| format!(" on {resource} {}", inert_name(row)));
        let on = match proposal.parts.len() {
            ..=1 => on,
            checks => Some(format!("{} and {} more", on.unwrap_or_default(), checks - 1)),
        };
        let check = |part: &Part| RequestCheck {
            permission: part.permission.to_owned(),
            resource: ResourceRef::of(part),
            needs_approval: part.outcome == Outcome::ApprovalRequired,
        };
        let request = Self {
            v: FORMAT,
            id: RequestId(Uuid::new_v4()),
            token: proposal.token,
            permission: (*permission).to_owned(),
            tenant: proposal.tenant.clone(),
            scope: proposal.scope.to_owned(),
            resource: ResourceRef { kind: (*resource).to_owned(), id: proposal.row.clone() },
            checks: proposal.parts.iter().map(check).collect(),
            subject: Requester { principal: principal.clone(), actor: proposal.actor.clone() },
            approvers: approvers.clone(),
            summary: BTreeMap::new(),
            address: None,
            tool: None,
            unshown: Vec::new(),
            preview: false,
            erased: false,
            cut: Vec::new(),
            similar: Vec::new(),
            detail: format!(
                "{} asks{} for {permission}{}, which needs {approvers}.",
                // An apostrophe is common in names, and harmless.
                inert_name(&principal.label()).replace("\\'", "'"),
                through.unwrap_or_default(),
                on.unwrap_or_default(),
            ),
            adapter: adapter.to_owned(),
            status: Status::Pending,
            approvals: Vec::new(),
            voided: Vec::new(),
            created_at: now,
            expires_at: later(now, proposal.ttl),
            resolved_at: None,
            resolved_by: None,
            resolved_by_name: None,
            note: None,
            consumed_at: None,
            // A cancelled repeat passes its mark on. Otherwise cancelling it and asking again would
            // hide from approvers that the call is a repeat.
            repeats: previous
                .filter(|previous| previous.status == Status::Cancelled)
                .and_then(|previous| previous.repeats),
            vouched: None,
            plan: None,
            bookkeeping: Bookkeeping {
                generation: previous
                    .map_or(0, |previous| previous.bookkeeping.generation.saturating_add(1)),
                salt: Uuid::new_v4().simple().to_string(),
                tenant: proposal.tenant.clone(),
                team: proposal.team.clone(),
                teams: proposal.parts.iter().map(|part| part.team.clone()).collect(),
                digests: Some((proposal.call, proposal.state)),
                version: proposal.version.clone(),
                row_order: proposal.row_order,
                ttl: proposal.ttl,
                use_within: proposal.use_within,
                extends: proposal.extends,
                likeness: Some(likeness(proposal)),
                follows: previous.and_then(|previous| match previous.is_repeatable() {
                    true => Some(previous.id),
                    false => previous.bookkeeping.follows,
                }),
                ..Bookkeeping::default()
            },
        };
        request.showing(proposal)
    }

    /// Its [`tenant`](field@Self::tenant), borrowed.
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.as_deref()
    }

    /// Where a person opens it in the inbox, when a call was just refused for it and the handle
    /// has an [`inbox_url`](crate::Builder::inbox_url).
    pub fn link(&self) -> Option<&str> {
        self.bookkeeping.link.as_deref()
    }

    /// Every set of people that it names, stand-ins included.
    pub(crate) fn signers(&self) -> impl Iterator<Item = &Signers> {
        self.approvers.stages.iter().flat_map(Stage::signers)
    }

    /// Each row that needs approval, with its team. An approver's roles must hold on all of them.
    pub(super) fn places(&self) -> Vec<(&ResourceRef, Option<&String>)> {
        let teams =
            self.bookkeeping.teams.iter().map(Option::as_ref).chain(std::iter::repeat(None));
        let others = self.checks.iter().zip(teams).filter(|(check, _)| check.needs_approval);
        let first = (&self.resource, self.bookkeeping.team.as_ref());
        [first]
            .into_iter()
            .chain(others.skip(1).map(|(check, team)| (&check.resource, team)))
            .collect()
    }

    /// Identifies its row, if it has one.
    pub(crate) fn row_key(&self) -> Option<String> {
        Some(
            serde_json::json!([self.tenant(), self.resource.kind, self.resource.id.as_ref()?])
                .to_string(),
        )
    }

    /// The key under which a store indexes it, which it shares with the requests that it may
    /// resemble.
    pub(crate) fn index_key(&self) -> Option<String> {
        self.row_key().or_else(|| self.bookkeeping.likeness.clone())
    }

    /// Whether `other` is another request that approvers could take for the same call.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let likeness = &self.bookkeeping.likeness;
        self.id != other.id
            && (self.token == other.token
                || likeness.is_some() && *likeness == other.bookkeeping.likeness)
    }

    /// Records the end of its wait, once its status is set.
    pub(super) fn resolve(&mut self, by: Option<&Identity>, note: Option<String>, now: Timestamp) {
        (self.resolved_at, self.note) = (Some(now), note);
        self.resolved_by = by.map(|person| person.id.clone());
        self.resolved_by_name = by.and_then(|person| person.name.clone());
        if let (Status::Approved, Some(seconds)) = (self.status, self.bookkeeping.use_within) {
            let end = later(now, seconds);
            self.expires_at = if self.bookkeeping.extends { end } else { end.min(self.expires_at) };
        }
    }

    /// When a sweep next has something to do, unless it has ended.
    pub(super) fn due_at(&self) -> Option<Timestamp> {
        let escalations = self.untold_escalations().map(|after| later(self.created_at, after));
        escalations.chain([self.expires_at]).min().filter(|_| self.is_open())
    }

    fn untold_escalations(&self) -> impl Iterator<Item = u32> {
        let escalations = self
            .approvers
            .stages
            .iter()
            .flat_map(|stage| &stage.escalations)
            .map(|escalation| escalation.after);
        escalations
            .filter(|&after| self.status == Status::Pending && after > self.bookkeeping.escalated)
    }

    /// The request with its expiry or its due escalations recorded, or `None` if nothing is due.
    pub(crate) fn swept(&self, now: Timestamp) -> Option<Self> {
        let mut next = self.clone().read_at(now);
        if next.bookkeeping.lapsed {
            if next.status == Status::Cancelled {
                next.resolved_at = Some(now);
            }
            return Some(next);
        }
        next.bookkeeping.escalated = self
            .untold_escalations()
            .filter(|&after| now >= later(self.created_at, after))
            .max()?;
        Some(next)
    }

    /// The request as it stands at `now`. Every read applies expiry this way, so nothing depends on
    /// a sweep.
    pub(crate) fn read_at(mut self, now: Timestamp) -> Self {
        if self.is_open() && now >= self.expires_at {
            self.status = Status::Expired;
            self.bookkeeping.lapsed = true;
        }
        self
    }

    /// When it ended, if it has and is not yet erased.
    pub(super) fn erasable_since(&self) -> Option<Timestamp> {
        let ended = match self.status {
            Status::Expired => Some(self.expires_at),
            _ => self.consumed_at.or(self.resolved_at),
        };
        ended.filter(|_| !self.is_open() && !self.erased)
    }

    /// The request without its shown values, address and notes, if it has ended and still has them.
    pub(crate) fn erased(&self) -> Option<Self> {
        self.erasable_since().filter(|_| !self.bookkeeping.lapsed)?;
        let mut next = Self { erased: true, address: None, note: None, ..self.clone() };
        next.summary.clear();
        next.cut.clear();
        next.approvals.iter_mut().chain(&mut next.voided).for_each(|it| it.note = None);
        // It is an unsalted digest of the shown values. A stored record always has one.
        next.bookkeeping.likeness = Some(self.id.to_string());
        Some(next)
    }

    /// Whether its call could still come to run.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Approved) && self.consumed_at.is_none()
    }

    /// Whether it stands in the way of asking again. A used or rejected request does until it
    /// expires, so that a blind retry cannot get the same refund approved twice.
    pub(crate) fn is_live(&self, now: Timestamp) -> bool {
        now < self.expires_at && !matches!(self.status, Status::Expired | Status::Cancelled)
    }

    /// Whether it is for the same call as `proposal`, in an earlier state of the row.
    pub(crate) fn is_stale_for(&self, proposal: &Proposal) -> bool {
        self.bookkeeping
            .digests
            .is_some_and(|(call, state)| call == proposal.call && state != proposal.state)
    }

    /// The request once its call has run, if it may run.
    pub(crate) fn consumed(&self, now: Timestamp) -> Option<Self> {
        let usable = self.status == Status::Approved && self.is_open();
        usable.then(|| Self { consumed_at: Some(now), ..self.clone() })
    }
}
