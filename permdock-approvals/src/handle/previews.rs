//! Reads many requests without holding many large ones at once.

use super::ledger::Ledger;
use crate::error::Outage;
use crate::request::Request;
use crate::store::Query;

/// How many records one read may return, since each can have megabytes.
pub(super) const WHOLE_AT_ONCE: u32 = 25;

impl Ledger {
    /// Like [`list`](Self::list), with a preview in place of each large request.
    pub(super) async fn previews(
        &self,
        query: Query<'_>,
    ) -> Result<Vec<(String, Option<Request>)>, Outage> {
        let (mut found, mut left) = (Vec::<(String, _)>::new(), query.limit);
        while left > 0 {
            let after = found.last().map(|(id, _)| id.as_str()).or(query.after);
            let limit = left.min(WHOLE_AT_ONCE);
            let read = self.list(Query { after, limit, ..query }).await?;
            left = if read.len() < limit as usize { 0 } else { left - limit };
            found.extend(read.into_iter().map(|(id, it)| (id, it.map(Request::previewed))));
        }
        Ok(found)
    }
}
