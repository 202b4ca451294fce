//! Applies one change to many requests.

use jiff::Timestamp;

use super::ledger::Ledger;
use super::previews::WHOLE_AT_ONCE;
use super::retry::retry_on_conflict;
use crate::error::Outage;
use crate::request::{Request, RequestId};
use crate::store::{Query, Selection};

/// After this many timeouts in a row, it is the store that hangs and not one request.
const MOST_TIMEOUTS: u32 = 3;

/// What a request becomes at this time, if it changes.
pub(crate) type Edit<'a> = &'a (dyn Fn(&Request, Timestamp) -> Option<Request> + Sync);

impl Ledger {
    /// Stores the edit of each selected request that has one, and counts those in `changed`. A
    /// request that fails does not stop the others, and the first failure is returned at the end.
    pub(super) async fn change_each(
        &self,
        selection: Selection<'_>,
        edit: Edit<'_>,
        changed: &mut usize,
    ) -> Result<(), Outage> {
        let (mut after, mut failure, mut timeouts) = (None, None, 0);
        loop {
            let limit = WHOLE_AT_ONCE;
            let query = Query { selection, after: after.as_deref(), limit, newest_first: false };
            let batch = self.list(query).await?;
            let is_last = batch.len() < limit as usize;
            for (id, request) in batch {
                after = Some(id);
                let Some(request) = request.filter(|it| edit(it, self.now()).is_some()) else {
                    continue;
                };
                match self.change(request.id, edit).await {
                    Ok(was_changed) => {
                        (*changed, timeouts) = (*changed + usize::from(was_changed), 0)
                    }
                    Err(outage) => {
                        timeouts += u32::from(matches!(outage, Outage::TimedOut { .. }));
                        if timeouts == MOST_TIMEOUTS {
                            return Err(outage);
                        }
                        failure.get_or_insert(outage);
                    }
                }
            }
            if is_last {
                return failure.map_or(Ok(()), Err);
            }
        }
    }

    /// Stores the edit of a request, if it has one, and says whether it had.
    pub(crate) async fn change(&self, id: RequestId, edit: Edit<'_>) -> Result<bool, Outage> {
        retry_on_conflict(|| async {
            let Some(request) = self.get(id).await? else { return Ok(Some(false)) };
            let Some(next) = edit(&request, self.now()) else { return Ok(Some(false)) };
            Ok(self.replace(&request, next).await?.map(|_| true))
        })
        .await
    }
}
