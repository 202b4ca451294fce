//! Pages of requests.

use permdock_core::{Policy, Subject};
use serde::Serialize;

use super::ledger::Ledger;
use super::permdock::PermDock;
use crate::refusal::RequestError;
use crate::request::{Person, Request, RequestId, Verdict, key};
use crate::store::{Query, Selection};

const MAX_LIMIT: u32 = 200;

/// Which page to read. The default is the first 50.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// From 1 to 200.
    pub limit: u32,
    /// The [`next`](Page::next) of the page before.
    pub cursor: Option<RequestId>,
}

impl Default for Paging {
    fn default() -> Self {
        Self { limit: 50, cursor: None }
    }
}

impl Paging {
    pub(crate) const BAD_LIMIT: RequestError =
        RequestError::Invalid { name: "limit", problem: "must be a whole number from 1 to 200" };
    pub(crate) const BAD_CURSOR: RequestError =
        RequestError::Invalid { name: "cursor", problem: "must be the `next` of an earlier page" };
}

/// Some requests, oldest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// Fewer than the limit only on the last page.
    pub items: Vec<Request>,
    /// The cursor of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<RequestId>,
}

impl<V: Policy> PermDock<V> {
    /// The requests that this person may sign now.
    pub async fn pending(
        &self,
        approver: &Subject<V>,
        paging: Paging,
    ) -> Result<Page, RequestError> {
        let identity = approver.identity().ok_or(RequestError::Anonymous)?;
        let (ledger, tenant) = (&self.shared.ledger, identity.tenant.as_deref());
        let now = ledger.now();
        let answerable = |request: &Request, person: &Person| {
            request.answered(Verdict::Approve, None, person, now).is_ok()
        };
        ledger
            .page(
                Selection::Pending { tenant, now: now.as_millisecond() },
                paging,
                approver,
                answerable,
            )
            .await
    }

    /// The subject's own requests, in any state. An agent sees only those that it made.
    pub async fn mine(&self, subject: &Subject<V>, paging: Paging) -> Result<Page, RequestError> {
        let key = key(&subject.identity().ok_or(RequestError::Anonymous)?);
        self.shared
            .ledger
            .page(Selection::Requester(&key), paging, subject, |request, person| {
                person.made(request)
            })
            .await
    }
}

impl Ledger {
    /// Reads on until the page is full, so that it is never empty while wanted requests remain.
    async fn page<V: Policy>(
        &self,
        selection: Selection<'_>,
        Paging { limit, cursor }: Paging,
        subject: &Subject<V>,
        wanted: impl Fn(&Request, &Person) -> bool,
    ) -> Result<Page, RequestError> {
        let person = |request: &Request| Person::of(subject, request, self.now());
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(Paging::BAD_LIMIT);
        }
        if let Some(cursor) = cursor {
            let known = |request: &Request| {
                person(request).is_some_and(|person| {
                    request.tenant() == person.identity.tenant.as_deref() || person.made(request)
                })
            };
            self.get(cursor).await?.filter(known).ok_or(Paging::BAD_CURSOR)?;
        }
        let (mut after, mut batch) = (cursor.map(|id| id.to_string()), limit + 1);
        let mut items: Vec<Request> = Vec::new();
        loop {
            let read =
                self.list(Query { selection, after: after.as_deref(), limit: batch }).await?;
            let is_last = read.len() < batch as usize;
            for (id, request) in read {
                after = Some(id);
                if let Some(request) = request.filter(|request| {
                    person(request).is_some_and(|person| wanted(request, &person))
                }) {
                    if items.len() == limit as usize {
                        return Ok(Page { next: items.last().map(|last| last.id), items });
                    }
                    items.push(request);
                }
            }
            if is_last {
                return Ok(Page { items, next: None });
            }
            batch = MAX_LIMIT + 1;
        }
    }
}
