//! Opens a request for approval.

use permdock_core::Problem;
use permdock_core::engine::Proposal;

use super::permdock::Shared;
use super::refusal::Refusal;
use super::retry::retry_on_conflict;
use crate::error::Outage;
use crate::request::{PlanStep, Request};
use crate::store::{Query, Selection, Written};

/// How many of a row's earlier requests a new one looks at.
const RECENT: u32 = 50;
/// The bytes that a request may show, unless a setting raises that.
pub(crate) const MAX_SHOWN: usize = 4 << 20;

impl Shared {
    /// The token's live request, made now if there is none.
    pub(crate) async fn ask(
        &self,
        proposal: &Proposal,
        adapter: &str,
        plan: Option<PlanStep>,
    ) -> Result<Request, Refusal> {
        retry_on_conflict(|| async {
            let latest = self.ledger.latest(proposal.token).await?;
            if let Some(lapsed) = latest.as_ref().filter(|latest| latest.bookkeeping.lapsed)
                && !self.ledger.lacks_key_of(lapsed)
            {
                // The old request's expiry is stored first, so that its events come before the new one's.
                self.ledger.change(lapsed.id, &Request::swept).await?;
            }
            let now = self.ledger.now();
            let mut request = match latest {
                Some(live) if live.is_live(now) => {
                    let whole = live.completed(proposal).filter(|it| self.check_size(it).is_ok());
                    return Ok(match whole {
                        Some(whole) => self.ledger.replace(&live, whole).await?,
                        None => Some(live),
                    });
                }
                ended => Request {
                    plan: plan.clone(),
                    ..Request::open(proposal, adapter, ended.as_ref(), now)
                },
            };
            self.check_size(&request)?;
            request.bookkeeping.always_distinct = self.always_distinct;
            match self.ledger.create(&mut request, self.max_pending).await? {
                Written::Done(_) => {
                    self.supersede(&request).await;
                    Ok(Some(request))
                }
                Written::OverCap => Err(Refusal::TooManyPending),
                Written::Conflict | Written::Exhausted => Ok(None),
            }
        })
        .await
    }

    /// Refuses a request that is too large to show. Its values are never cut to fit.
    fn check_size(&self, request: &Request) -> Result<(), Refusal> {
        let limit = self.max_shown;
        if request.shown_size() <= limit {
            return Ok(());
        }
        let detail = format!(
            "This call is too large to show to its approvers; keep what they are shown within {limit} bytes."
        );
        Err(Refusal::Invalid(Problem::new(413, "Content Too Large", detail).into()))
    }

    /// Cancels the open requests for an earlier state of the same row. They could not be used
    /// anyway, so a failure only leaves them in the inbox.
    async fn supersede(&self, newer: &Request) {
        let Some(row) = newer.row_key() else {
            return;
        };
        let newer_id = newer.id.to_string();
        let cancel = |request: &Request, now| {
            request
                .cancelled(None, Some("The row has changed since."), now)
                .filter(|_| request.is_superseded_by(newer))
        };
        let earlier = Query {
            selection: Selection::Row(&row),
            after: Some(&newer_id),
            limit: RECENT,
            newest_first: true,
        };
        let cancelled = async {
            let previews = self.ledger.previews(earlier).await?.into_iter().filter_map(|it| it.1);
            for old in previews.filter(|old| old.is_open() && old.is_superseded_by(newer)) {
                self.ledger.change(old.id, &cancel).await?;
            }
            Ok::<_, Outage>(())
        };
        if let Err(outage) = cancelled.await {
            tracing::warn!(cause = ?outage.to_string(), "PermDock could not cancel superseded requests");
        }
    }
}
