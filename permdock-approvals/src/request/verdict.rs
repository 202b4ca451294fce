//! The one verdict function: from a request, a verdict, a person and the time, the next request.

use jiff::Timestamp;

use super::lifecycle::later;
use super::model::{Request, Signature, Status};
use super::person::Person;
use super::quorum;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Approve,
    Reject,
}

/// Why someone may not answer a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ineligible {
    /// They fit no stage that needs a signature now.
    #[error("You are not among the approvers that this request is waiting for.")]
    NotEligible,
    /// They asked for it.
    #[error("You asked for this, so someone else must answer it.")]
    IsPrincipal,
    /// They are the agent that made the call.
    #[error("The agent that made a call cannot answer for it.")]
    IsActor,
    /// They are not marked as a person, or act through an agent.
    #[error("Only a person can answer a request, not an agent or an API key.")]
    NotHuman,
}

impl Ineligible {
    /// The wire name, such as `approver-is-principal`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NotEligible => "approver-not-eligible",
            Self::IsPrincipal => "approver-is-principal",
            Self::IsActor => "approver-is-actor",
            Self::NotHuman => "approver-not-human",
        }
    }
}

pub(crate) enum Refused {
    OtherTenant,
    Ineligible(Ineligible),
    Repeated,
    Ended(Status),
}

impl Request {
    pub(crate) fn answered(
        &self,
        verdict: Verdict,
        note: Option<&str>,
        person: &Person,
        now: Timestamp,
    ) -> Result<Self, Refused> {
        self.admit(person)?;
        if self.status != Status::Pending {
            return Err(Refused::Ended(self.status));
        }
        if self.is_signed_by(person) {
            return Err(Refused::Repeated);
        }
        let stages = self.stages_for(person, now);
        if stages.is_empty() {
            return Err(Refused::Ineligible(Ineligible::NotEligible));
        }

        let mut next = self.clone();
        let note = note.map(str::to_owned);
        next.status = match verdict {
            Verdict::Approve => next.sign(person, stages, note.clone(), now)?,
            Verdict::Reject => Status::Rejected,
        };
        if next.status != Status::Pending {
            (next.resolved_at, next.resolved_by, next.note) =
                (Some(now), Some(person.identity.id.clone()), note);
        }
        Ok(next)
    }

    /// The requester, and whoever has answered it or could at some time.
    pub(crate) fn is_visible_to(&self, person: &Person) -> bool {
        person.made(self) || self.admit(person).is_ok()
    }

    /// The rules that do not depend on the time or on who else has signed.
    fn admit(&self, person: &Person) -> Result<(), Refused> {
        let is_actor = self.subject.actor.as_ref().is_some_and(|actor| {
            actor.id == person.identity.id || person.actor.as_ref() == Some(actor)
        });
        let reason = if !person.is_member_for(self) {
            return Err(Refused::OtherTenant);
        } else if is_actor {
            Ineligible::IsActor
        } else if !person.human {
            Ineligible::NotHuman
        } else if self.approvers.distinct && person.is_principal_of(self) {
            Ineligible::IsPrincipal
        } else if !person.may_answer
            || self.stages_for(person, Timestamp::MAX).is_empty() && !self.is_signed_by(person)
        {
            Ineligible::NotEligible
        } else {
            return Ok(());
        };
        Err(Refused::Ineligible(reason))
    }

    fn is_signed_by(&self, person: &Person) -> bool {
        self.approvals.iter().any(|signature| person.is(&signature.by, signature.issuer.as_deref()))
    }

    fn stages_for(&self, person: &Person, now: Timestamp) -> Vec<usize> {
        let stages = self.approvers.stages.iter().enumerate().filter(|(_, stage)| {
            let escalation =
                stage.escalation.as_ref().filter(|to| now >= later(self.created_at, to.after));
            person.fits_any(&stage.by, self)
                || escalation.is_some_and(|escalation| person.fits_any(&escalation.to, self))
        });
        stages.map(|(position, _)| position).collect()
    }

    fn sign(
        &mut self,
        person: &Person,
        stages: Vec<usize>,
        note: Option<String>,
        now: Timestamp,
    ) -> Result<Status, Refused> {
        self.bookkeeping.eligible.push(stages);
        let seating = quorum::seat(&self.approvers.stages, &self.bookkeeping.eligible);
        if seating.seats.last() == Some(&None) {
            // Their stages are full. Refusing keeps them free to sign after an escalation.
            return Err(Refused::Ineligible(Ineligible::NotEligible));
        }
        let identity = &person.identity;
        self.approvals.push(Signature {
            by: identity.id.clone(),
            issuer: identity.issuer.clone(),
            at: now,
            stage: None,
            note,
        });
        if self.approvers.stages.len() > 1 {
            self.approvals
                .iter_mut()
                .zip(seating.seats)
                .for_each(|(signature, seat)| signature.stage = seat);
        }
        Ok(if seating.complete { Status::Approved } else { Status::Pending })
    }
}
