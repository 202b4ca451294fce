//! Finds the requests that a pending one resembles.
//!
//! They are looked up when it is read, not when it is asked. So asking costs nothing more, two
//! calls that race still name each other, and each outcome is the current one.

use std::collections::{BTreeMap, HashSet};

use permdock_core::{Policy, Subject};

use super::people::Purpose;
use super::permdock::Shared;
use super::refusal::RequestError;
use crate::error::Outage;
use crate::request::{Request, Similar, Status};
use crate::store::{Query, Selection};

/// How many of the latest requests with the same key are looked at in one round.
const SEARCHED: u32 = 50;
const MOST_ROUNDS: usize = 5;
const MOST_NAMED: usize = 5;

/// Pending requests, by the key that their like are stored under.
type Groups<'a> = BTreeMap<Option<String>, Vec<&'a mut Request>>;

impl Shared {
    /// Fills in [`Request::similar`] with what `viewer` may know of, which for an auditor is all.
    pub(super) async fn add_similar<V: Policy>(
        &self,
        viewer: &Subject<V>,
        is_auditor: bool,
        requests: &mut [Request],
    ) -> Result<(), RequestError> {
        // Requests on a page that resemble each other share one search.
        let mut groups = Groups::new();
        for request in requests.iter_mut().filter(|request| request.status == Status::Pending) {
            groups.entry(request.index_key()).or_default().push(request);
        }
        let shared = self.shared_rows(&groups).await?;
        for (key, group) in groups {
            let key = key.filter(|key| group.len() > 1 || shared.contains(key));
            let mut others = self.candidates(key.as_deref(), &group).await?;
            if others.is_empty() {
                continue;
            }
            if !is_auditor {
                others = self.known_to(viewer, others).await?;
            }
            for request in group {
                let twins = others.iter().filter(|other| request.resembles(other));
                request.similar = twins.filter_map(Similar::of).collect();
                request.similar.sort_by_key(Similar::rank);
                request.similar.truncate(MOST_NAMED);
            }
        }
        Ok(())
    }

    /// The keys that need a search. Most have no request but the one on the page.
    async fn shared_rows(&self, groups: &Groups<'_>) -> Result<HashSet<String>, Outage> {
        let firsts: Vec<(&str, String)> = (groups.iter())
            .filter_map(|(key, group)| Some((key.as_deref()?, group.first()?.id.to_string())))
            .collect();
        if firsts.len() <= 1 {
            return Ok(firsts.into_iter().map(|(key, _)| key.to_owned()).collect());
        }
        let firsts: Vec<_> = firsts.iter().map(|(key, id)| (*key, id.as_str())).collect();
        let shared = self.ledger.in_time(self.ledger.store()?.shared_rows(&firsts)).await?;
        Ok(shared.into_iter().collect())
    }

    /// The stored requests that any of `group` resembles, newest first.
    async fn candidates(
        &self,
        key: Option<&str>,
        group: &[&mut Request],
    ) -> Result<Vec<Request>, RequestError> {
        let is_twin = |other: &Request| group.iter().any(|request| request.resembles(other));
        let (mut found, mut after) = (Vec::new(), None);
        for selection in key.into_iter().flat_map(|key| [Selection::Row(key); MOST_ROUNDS]) {
            let query =
                Query { selection, after: after.as_deref(), limit: SEARCHED, newest_first: true };
            let read = self.ledger.previews(query).await?;
            after = read.get(SEARCHED as usize - 1).map(|(id, _)| id.clone());
            let twins: Vec<_> = read.into_iter().filter_map(|it| it.1).filter(is_twin).collect();
            // A client that retries with a new query each time pushes the call that ran out of the
            // first round.
            let is_buried = !twins.is_empty() && twins.iter().all(|it| it.consumed_at.is_none());
            found.extend(twins);
            if after.is_none() || !is_buried {
                break;
            }
        }
        // A request that this one repeats is always included, however old it is.
        for id in group.iter().filter_map(|request| request.bookkeeping.follows) {
            if found.iter().all(|other: &Request| other.id != id) {
                found.extend(self.ledger.get(id).await?.map(Request::previewed));
            }
        }
        Ok(found)
    }

    async fn known_to<V: Policy>(
        &self,
        viewer: &Subject<V>,
        requests: Vec<Request>,
    ) -> Result<Vec<Request>, RequestError> {
        let people = match self.people(viewer, &requests, Purpose::Reading).await {
            // A requester must still be able to read their own requests while the relation source
            // is down.
            Err(RequestError::Unavailable(_)) => {
                self.people(viewer, &requests, Purpose::Listing).await
            }
            known => known,
        }?;
        let seen = requests.into_iter().zip(people);
        Ok(seen
            .filter_map(|(other, person)| other.is_visible_to(&person).then_some(other))
            .collect())
    }
}
