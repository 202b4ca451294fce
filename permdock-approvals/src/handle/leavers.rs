//! What becomes of the requests and signatures of someone who leaves.

use permdock_core::Policy;

use super::changes::Edit;
use super::permdock::PermDock;
use crate::error::Outage;
use crate::request::{Leaver, Request};
use crate::store::Selection;

impl<V: Policy> PermDock<V> {
    /// Cancels every open request of someone whose login was revoked, their agents' included.
    /// Returns how many. After an outage, call it again.
    pub async fn cancel_requests_of(&self, leaver: &Leaver) -> Result<usize, Outage> {
        let cancel = |request: &Request, now| {
            request
                .cancelled(None, Some("The requester's login was revoked."), now)
                .filter(|_| request.was_made_by(leaver))
        };
        self.change_open(&cancel).await
    }

    /// Voids the signatures that someone who has left gave to requests that are still open.
    ///
    /// A pending request needs another signer. An approved one is cancelled, since an answered
    /// request never reopens. Returns how many requests changed. After an outage, call it again.
    pub async fn void_signatures_of(&self, leaver: &Leaver) -> Result<usize, Outage> {
        self.change_open(&|request, now| request.without_signature_of(leaver, now)).await
    }

    async fn change_open(&self, edit: Edit<'_>) -> Result<usize, Outage> {
        let mut changed = 0;
        self.shared.ledger.change_each(Selection::Due(i64::MAX), edit, &mut changed).await?;
        Ok(changed)
    }
}
