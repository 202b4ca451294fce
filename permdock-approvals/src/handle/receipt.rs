//! A verdict as a signed statement.

use permdock_core::{Policy, Subject};

use super::people::Purpose;
use super::permdock::PermDock;
use super::refusal::RequestError;
use crate::evidence::receipt;
use crate::evidence::witness::Keyring;
use crate::request::{RequestId, RequestState};

impl<V: Policy> PermDock<V> {
    /// The request's verdict as a compact JWS of type `permdock-approval+jwt`, for its requester,
    /// its approvers and its tenant's auditors. Without a signing key, there is none to find.
    ///
    /// It proves who answered. It is no credential: only the store lets a call run.
    pub async fn receipt(
        &self,
        subject: &Subject<V>,
        id: RequestId,
    ) -> Result<String, RequestError> {
        let (mut request, person) = self.shared.read_as(subject, id, Purpose::Reading).await?;
        let now = self.shared.ledger.now().as_second();
        let audits = || {
            person.is_member_for(&request)
                && self.auditors.is_some_and(|check| check(subject, now).is_ok())
        };
        let ledger = &self.shared.ledger;
        let keys = ledger.keys.as_ref().filter(|_| request.is_visible_to(&person) || audits());
        let Keyring { sign, .. } = keys.ok_or(RequestError::NotFound)?;
        if !ledger.is_sound(&mut request).await? {
            return Err(RequestError::WrongState(RequestState::Cancelled));
        }
        let with_token = person.made(&request) || !request.bookkeeping.has_secret;
        let claims = receipt(&request, with_token);
        Ok(sign("permdock-approval+jwt", &claims.ok_or(RequestError::WrongState(request.state()))?))
    }
}
