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
        let (request, person) = self.shared.ledger.read_as(subject, id).await?;
        request.is_visible_to(&person).then_some(request).ok_or(RequestError::NotFound)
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
        self.shared.ledger.answer(approver, id, Verdict::Approve, note).await
    }

    /// Rejects a request, which ends it. Whoever could sign it may reject it.
    pub async fn reject(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        self.shared.ledger.answer(approver, id, Verdict::Reject, note).await
    }
}

impl Ledger {
    async fn read_as<V: Policy>(
        &self,
        subject: &Subject<V>,
        id: RequestId,
    ) -> Result<(Request, Person), RequestError> {
        subject.principal().ok_or(RequestError::Anonymous)?;
        let request = self.get(id).await?.ok_or(RequestError::NotFound)?;
        let person = Person::of(subject, &request, self.now()).ok_or(RequestError::Anonymous)?;
        Ok((request, person))
    }

    async fn answer<V: Policy>(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        verdict: Verdict,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        if note.is_some_and(|note| note.chars().nth(MAX_NOTE_CHARACTERS).is_some()) {
            return Err(RequestError::Invalid {
                name: "note",
                problem: "must have at most 2,000 characters",
            });
        }
        let note = note.filter(|note| !note.is_empty());
        for _ in 0..MAX_TRIES {
            let (request, person) = self.read_as(approver, id).await?;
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
