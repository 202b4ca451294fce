//! Records what the passing of time does to requests.

use crate::error::Outage;
use crate::handle::ledger::Ledger;
use crate::request::Request;
use crate::store::Selection;

impl Ledger {
    /// Records the expiries, escalations and revocations that are due.
    pub(super) async fn sweep(&self) -> Result<(), Outage> {
        let mut swept = self.upkeep.swept.lock().await;
        let sweep = |it: &Request, now| it.swept(now).filter(|_| !self.lacks_key_of(it));
        self.change_each(Selection::Due(self.now().as_millisecond()), &sweep, &mut swept).await
    }

    /// Erases what is past the retention, if there is one.
    pub(super) async fn erase(&self) -> Result<(), Outage> {
        let now = self.now();
        let Some(by) = self.upkeep.retention.and_then(|kept| now.checked_sub(kept).ok()) else {
            return Ok(());
        };
        let (by, now) = (by.as_millisecond(), now.as_millisecond());
        let erase = |it: &Request, _| it.erased().filter(|_| !self.lacks_key_of(it));
        let erased = self.change_each(Selection::Ended(by), &erase, &mut 0).await;
        self.in_time(self.store()?.discard_deliveries(by, now)).await.and(erased)
    }
}
