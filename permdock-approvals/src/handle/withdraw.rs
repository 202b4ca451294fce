//! What a requester may do with a request afterwards: cancel it, or ask again.

use permdock_core::{Policy, Subject};

use super::people::Purpose;
use super::permdock::PermDock;
use super::refusal::RequestError;
use super::retry::retry_on_conflict;
use crate::request::{Request, RequestId, RequestState};
use crate::store::Written;

impl<V: Policy> PermDock<V> {
    /// Withdraws the subject's own request, while it is pending or approved and unused.
    pub async fn cancel(
        &self,
        requester: &Subject<V>,
        id: RequestId,
    ) -> Result<Request, RequestError> {
        let ledger = &self.shared.ledger;
        retry_on_conflict(|| async {
            let request = self.own(requester, id).await?;
            let cancelled = request.cancelled(Some(&request.subject.principal), None, ledger.now());
            let cancelled = cancelled.ok_or(RequestError::WrongState(request.state()))?;
            Ok(ledger.replace(&request, cancelled).await?)
        })
        .await
    }

    /// Asks once more for a call that has run or was rejected, which a plain retry never does.
    ///
    /// The new request has the same token, and tells its approvers that it [`repeats`](Request::repeats).
    pub async fn repeat(
        &self,
        requester: &Subject<V>,
        id: RequestId,
    ) -> Result<Request, RequestError> {
        let (ledger, mut request) = (&self.shared.ledger, self.own(requester, id).await?);
        // Approvers would be shown nothing of an erased request, and anything of a forged one.
        if !request.is_repeatable() || request.erased || !ledger.is_sound(&mut request).await? {
            return Err(RequestError::WrongState(request.state()));
        }
        retry_on_conflict(|| async {
            let latest = ledger.latest(request.token).await?.ok_or(RequestError::NotFound)?;
            // If this `repeat` is itself retried after its request has run, it must not open
            // another.
            if latest.id != request.id && latest.is_live(ledger.now()) {
                return Err(RequestError::WrongState(RequestState::Repeated));
            }
            let mut again = request.repeated(&latest, ledger.now());
            again.bookkeeping.always_distinct = self.shared.always_distinct;
            match ledger.create(&mut again, self.shared.max_pending).await? {
                Written::Done(_) => Ok(Some(again)),
                Written::OverCap => Err(RequestError::TooManyPending),
                Written::Conflict | Written::Exhausted => Ok(None),
            }
        })
        .await
    }

    async fn own(&self, requester: &Subject<V>, id: RequestId) -> Result<Request, RequestError> {
        let (request, person) = self.shared.read_as(requester, id, Purpose::Reading).await?;
        if person.made(&request) && requester.undelegated(&request.scope, false).is_none() {
            return Ok(request);
        }
        Err(if request.is_visible_to(&person) {
            RequestError::NotRequester
        } else {
            RequestError::NotFound
        })
    }
}
