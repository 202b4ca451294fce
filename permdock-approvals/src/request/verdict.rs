//! The one verdict function: from a request, a verdict, a person and the time, the next request.

use jiff::Timestamp;

use super::lifecycle::later;
use super::model::{Request, Signature, Status};
use super::person::Person;
use super::quorum::Seating;

/// A person's answer to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Yes.
    Approve,
    /// No.
    Reject,
}

/// A verdict as one person hands it in.
#[derive(Clone, Copy)]
pub(crate) struct Ballot<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) note: Option<&'a str>,
    /// The name of the app's own rule that made this person the approver.
    pub(crate) vouched: Option<&'a str>,
}

impl Ballot<'_> {
    pub(crate) const APPROVE: Self = Self { verdict: Verdict::Approve, note: None, vouched: None };
}

/// Why someone may not answer a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Ineligible {
    /// They fit no stage that needs a signature.
    #[error("You are not among the approvers that this request is waiting for.")]
    NotEligible,
    /// They will fit once an earlier stage is complete, or an escalation opens.
    #[error("It is not your turn yet: this request is waiting for other approvers first.")]
    NotYet,
    /// They would fit after a stronger or more recent sign-in.
    #[error("Sign in again, more strongly, to answer this request.")]
    WeakSignIn,
    /// The approval's `except` names them.
    #[error("You had a hand in what this request is about, so someone else must answer it.")]
    Excepted,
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
            Self::NotEligible | Self::NotYet | Self::WeakSignIn | Self::Excepted => {
                "approver-not-eligible"
            }
            Self::IsPrincipal => "approver-is-principal",
            Self::IsActor => "approver-is-actor",
            Self::NotHuman => "approver-not-human",
        }
    }
}

/// Why a [`Ballot`] does not count.
pub(crate) enum BallotError {
    OtherTenant,
    Ineligible(Ineligible),
    Repeated,
    Ended(Status),
}

impl From<Ineligible> for BallotError {
    fn from(reason: Ineligible) -> Self {
        Self::Ineligible(reason)
    }
}

impl Request {
    pub(crate) fn answered(
        &self,
        ballot: Ballot<'_>,
        person: &Person,
        now: Timestamp,
    ) -> Result<Self, BallotError> {
        self.admit(person, ballot.vouched.is_some())?;
        if self.status != Status::Pending {
            return Err(BallotError::Ended(self.status));
        }
        if self.is_signed_by(person) {
            return Err(BallotError::Repeated);
        }
        let stages =
            if ballot.vouched.is_some() { Vec::new() } else { self.stages_now(person, now)? };

        let mut next = self.clone();
        let note = ballot.note.map(str::to_owned);
        next.vouched = ballot.vouched.map(str::to_owned);
        next.status = match ballot.verdict {
            Verdict::Approve => next.sign(person, stages, note.clone(), now)?,
            Verdict::Reject => Status::Rejected,
        };
        if next.status != Status::Pending {
            next.resolve(Some(&person.identity), note, now);
            next.bookkeeping.resolver_issuer.clone_from(&person.identity.issuer);
        }
        Ok(next)
    }

    /// Whether a person may read it: its requester may, and so may anyone who has signed it or
    /// could at some time.
    pub(crate) fn is_visible_to(&self, person: &Person) -> bool {
        person.made(self)
            || match self.admit(person, false) {
                Ok(()) => true,
                Err(BallotError::Ineligible(Ineligible::Excepted)) => self.could_ever_sign(person),
                Err(_) => false,
            }
    }

    /// Checks the bars to answering that depend neither on the time nor on who else has signed.
    fn admit(&self, person: &Person, vouched: bool) -> Result<(), BallotError> {
        let is_actor = self.subject.actor.as_ref().is_some_and(|actor| {
            actor.id == person.identity.id || person.actor.as_ref() == Some(actor)
        });
        let reason = if !vouched && !person.is_member_for(self) {
            return Err(BallotError::OtherTenant);
        } else if is_actor {
            Ineligible::IsActor
        } else if !person.human {
            Ineligible::NotHuman
        } else if person.is_barred_as_principal(self) {
            Ineligible::IsPrincipal
        } else if self.approvers.except.contains(&person.identity.id) {
            Ineligible::Excepted
        } else if !vouched && !self.could_ever_sign(person) {
            Ineligible::NotEligible
        } else {
            return Ok(());
        };
        Err(reason.into())
    }

    fn could_ever_sign(&self, person: &Person) -> bool {
        person.may_answer
            && (self.is_signed_by(person)
                || !self.stages_for(person, Timestamp::MAX, None).is_empty())
    }

    fn is_signed_by(&self, person: &Person) -> bool {
        self.approvals
            .iter()
            .chain(&self.voided)
            .any(|signature| person.is(&signature.by, signature.issuer.as_deref()))
    }

    /// The open stages that the person fits now. Their signature will never count for another.
    fn stages_now(&self, person: &Person, now: Timestamp) -> Result<Vec<usize>, Ineligible> {
        let open = self.seating().open;
        let mut stages = self.stages_for(person, now, Some(now));
        stages.retain(|&stage| open[stage]);
        if !stages.is_empty() {
            Ok(stages)
        } else if self.stages_for(person, now, None).iter().any(|&stage| open[stage]) {
            Err(Ineligible::WeakSignIn)
        } else {
            Err(Ineligible::NotYet)
        }
    }

    /// The stages that the person fits, counting the escalations that have opened by `then`.
    /// Demands on their sign-in are checked at `signed_in`, and skipped without it.
    fn stages_for(
        &self,
        person: &Person,
        then: Timestamp,
        signed_in: Option<Timestamp>,
    ) -> Vec<usize> {
        let stages = self.approvers.stages.iter().enumerate().filter(|(_, stage)| {
            let opened = stage
                .escalations
                .iter()
                .filter(|escalation| then >= later(self.created_at, escalation.after));
            opened
                .map(|escalation| &escalation.to)
                .chain([&stage.by])
                .any(|signers| person.fits_any(signers, stage.row.as_ref(), self, signed_in))
        });
        stages.map(|(position, _)| position).collect()
    }

    fn sign(
        &mut self,
        person: &Person,
        stages: Vec<usize>,
        note: Option<String>,
        now: Timestamp,
    ) -> Result<Status, Ineligible> {
        let (before, usable) = (self.seating(), self.usable_signatures());
        let identity = &person.identity;
        self.approvals.push(Signature {
            by: identity.id.clone(),
            name: identity.name.clone(),
            issuer: identity.issuer.clone(),
            at: now,
            stage: None,
            note,
        });
        self.bookkeeping.eligible.push(stages);
        let after = self.reseat();
        if self.vouched.is_some() || after.is_complete() {
            return Ok(Status::Approved);
        }
        // The signature is kept if it will count once every stage is open. Counting only the stages
        // open now would be wrong, since opening one can move a signer out of another.
        if self.usable_signatures() > usable {
            return Ok(Status::Pending);
        }
        // The open stages that they fit are full. The signature is refused, which leaves them free
        // to sign for a later stage.
        let has_a_turn_to_come =
            self.stages_for(person, Timestamp::MAX, None).iter().any(|&stage| !before.full[stage]);
        Err(if has_a_turn_to_come { Ineligible::NotYet } else { Ineligible::NotEligible })
    }

    fn usable_signatures(&self) -> usize {
        Seating::usable(&self.approvers.stages, &self.bookkeeping.eligible)
    }

    pub(crate) fn seating(&self) -> Seating {
        Seating::of(&self.approvers.stages, &self.bookkeeping.eligible)
    }

    /// Writes down which stage each signature now counts toward.
    pub(super) fn reseat(&mut self) -> Seating {
        let seating = self.seating();
        if self.approvers.stages.len() > 1 {
            for (position, signature) in self.approvals.iter_mut().enumerate() {
                signature.stage = seating.seat(position);
            }
        }
        seating
    }
}
