//! Reading and answering one request.

use permdock_core::{Policy, Subject};

use super::ledger::{Ledger, MAX_TRIES, contended};
use super::permdock::PermDock;
use crate::refusal::RequestError;
use crate::request::{Person, Refused, Request, RequestId, Verdict};

const MAX_NOTE_CHARACTERS: usize = 2_000;

impl<V: Policy> PermDock<V> {
    /// The request, for its requester and its approvers. To anyone else it does not exist.
    pub async fn request(
        &self,
        subject: &Subject<V>,
        id: RequestId,
    ) -> Result<Request, RequestError> {
        let person = Person::of(subject).ok_or(RequestError::Anonymous)?;
        let request = self.shared.ledger.get(id).await?;
        request.filter(|request| request.is_visible_to(&person)).ok_or(RequestError::NotFound)
    }

    /// Signs a request. It is approved once every stage has its quorum.
    ///
    /// `approver` comes from the app's authentication and must be [`human`](Subject::human). A
    /// note has at most 2,000 characters.
    pub async fn approve(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        self.shared.ledger.answer(Person::of(approver), id, Verdict::Approve, note).await
    }

    /// Rejects a request, which ends it. Whoever could sign it may reject it.
    pub async fn reject(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        self.shared.ledger.answer(Person::of(approver), id, Verdict::Reject, note).await
    }
}

impl Ledger {
    async fn answer(
        &self,
        person: Option<Person>,
        id: RequestId,
        verdict: Verdict,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        let person = person.ok_or(RequestError::Anonymous)?;
        if note.is_some_and(|note| note.chars().nth(MAX_NOTE_CHARACTERS).is_some()) {
            return Err(RequestError::Invalid {
                name: "note",
                problem: "must have at most 2,000 characters",
            });
        }
        let note = note.filter(|note| !note.is_empty());
        for _ in 0..MAX_TRIES {
            let request = self.get(id).await?.ok_or(RequestError::NotFound)?;
            let next = request.answered(verdict, note, &person, self.now())?;
            if let Some(stored) = self.replace(next).await? {
                return Ok(stored);
            }
        }
        Err(contended().into())
    }
}

impl From<Refused> for RequestError {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::OtherTenant => Self::NotFound,
            Refused::Ineligible(reason) => Self::Ineligible(reason),
            Refused::Repeated => Self::Repeated,
            Refused::Ended(status) => Self::Ended(status),
        }
    }
}
