//! Reading and answering requests.

use std::time::Duration;

use permdock_core::{Policy, Subject};
use tokio::time::{Instant, timeout_at};

use super::people::Purpose;
use super::permdock::{PermDock, Shared};
use super::refusal::RequestError;
use super::retry::retry_on_conflict;
use crate::request::{Ballot, BallotError, Request, RequestId, Status, Verdict};

const MAX_NOTE_CHARACTERS: usize = 2_000;
const MAX_ANSWERED_AT_ONCE: usize = 100;
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(900);
/// How often a waiter reads its request again. A verdict given through this handle wakes it at
/// once, so this matters only for one given in another process.
const RECHECK: Duration = Duration::from_secs(2);

impl<V: Policy> PermDock<V> {
    /// The whole request, for its requester and its approvers. To anyone else it does not exist.
    pub async fn request(
        &self,
        subject: &Subject<V>,
        id: RequestId,
    ) -> Result<Request, RequestError> {
        self.wait(subject, id, Duration::ZERO).await
    }

    /// Like [`request`](Self::request), but holds while it is pending, for at most `longest` and
    /// never over 15 minutes. If the time runs out or the handle [shuts down](Self::shutdown),
    /// the request is returned still pending.
    pub async fn wait(
        &self,
        subject: &Subject<V>,
        id: RequestId,
        longest: Duration,
    ) -> Result<Request, RequestError> {
        let (ledger, end) = (&self.shared.ledger, Instant::now() + longest.min(LONGEST_WAIT));
        // Subscribe before the first read, so that a verdict between the two is not missed.
        let mut changes = ledger.waiters.watch(id);
        let (mut request, person) = self.shared.read_as(subject, id, Purpose::Reading).await?;
        if !request.is_visible_to(&person) {
            return Err(RequestError::NotFound);
        }
        while request.status == Status::Pending && Instant::now() < end && ledger.waiters.may_wait()
        {
            let expiry = request.expires_at.duration_since(ledger.now()).unsigned_abs();
            _ = timeout_at(end.min(Instant::now() + expiry.min(RECHECK)), changes.next()).await;
            request = ledger.get(id).await?.ok_or(RequestError::NotFound)?;
        }
        self.shared.add_similar(subject, false, std::slice::from_mut(&mut request)).await?;
        Ok(person.copy_of(request))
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
        self.shared.answer(approver, id, Ballot { note, ..Ballot::APPROVE }).await
    }

    /// Rejects a request, which ends it. Whoever fits one of its open stages may.
    pub async fn reject(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        self.shared
            .answer(approver, id, Ballot { verdict: Verdict::Reject, note, vouched: None })
            .await
    }

    /// Signs up to 100 requests in one action, such as the steps of a plan. Each is judged by
    /// itself, and has its own result at the same position, in which a large request is a
    /// [`preview`](Request::preview).
    pub async fn approve_each(
        &self,
        approver: &Subject<V>,
        ids: &[RequestId],
        note: Option<&str>,
    ) -> Result<Vec<Result<Request, RequestError>>, RequestError> {
        approver.principal().ok_or(RequestError::Anonymous)?;
        check_note(note)?;
        if !(1..=MAX_ANSWERED_AT_ONCE).contains(&ids.len()) {
            return Err(RequestError::Invalid {
                name: "ids",
                problem: "must list from 1 to 100 requests",
            });
        }
        let mut results = Vec::new();
        for &id in ids {
            match self.approve(approver, id, note).await {
                // Stop at an outage, since each remaining request would wait out the deadline too.
                Err(outage @ RequestError::Unavailable(_)) => return Err(outage),
                result => results.push(result.map(Request::previewed)),
            }
        }
        Ok(results)
    }

    /// Ends a request at once, on the word of a person whom the app's own `rule` has chosen.
    ///
    /// It passes over the tenant, the stages and the quorum, so no route leads here. It still
    /// refuses the actor, the requester, anyone excepted, a second signature and a non-person. The
    /// request records the rule's name.
    pub async fn vouch(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        verdict: Verdict,
        rule: &str,
        note: Option<&str>,
    ) -> Result<Request, RequestError> {
        if !(1..=200).contains(&rule.trim().len()) {
            return Err(RequestError::Invalid {
                name: "rule",
                problem: "must be a name of at most 200 bytes",
            });
        }
        self.shared.answer(approver, id, Ballot { verdict, note, vouched: Some(rule.trim()) }).await
    }
}

fn check_note(note: Option<&str>) -> Result<Option<&str>, RequestError> {
    if note.is_some_and(|note| note.chars().nth(MAX_NOTE_CHARACTERS).is_some()) {
        return Err(RequestError::Invalid {
            name: "note",
            problem: "must have at most 2,000 characters",
        });
    }
    Ok(note.filter(|note| !note.is_empty()))
}

impl Shared {
    async fn answer<V: Policy>(
        &self,
        approver: &Subject<V>,
        id: RequestId,
        ballot: Ballot<'_>,
    ) -> Result<Request, RequestError> {
        let ballot = Ballot { note: check_note(ballot.note)?, ..ballot };
        retry_on_conflict(|| async {
            let (request, person) = self.read_as(approver, id, Purpose::Answering).await?;
            // Reading relations takes time, in which the request may have expired.
            let now = self.ledger.now();
            let request = request.read_at(now);
            let answered = request.answered(ballot, &person, now)?;
            let stored = self.ledger.replace(&request, answered).await?;
            Ok(stored.map(|stored| person.copy_of(stored)))
        })
        .await
    }
}

impl From<BallotError> for RequestError {
    fn from(error: BallotError) -> Self {
        match error {
            BallotError::OtherTenant => Self::NotFound,
            BallotError::Ineligible(reason) => Self::Ineligible(reason),
            BallotError::Repeated => Self::Repeated,
            BallotError::Ended(status) => Self::Ended(status),
        }
    }
}
