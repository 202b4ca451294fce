//! Pages of requests.

use permdock_core::{Policy, Subject};
use serde::Serialize;

use super::people::Purpose;
use super::permdock::{PermDock, Shared};
use super::refusal::RequestError;
use crate::request::{Ballot, Person, Request, RequestId, key};
use crate::store::{Query, Selection};

const MAX_LIMIT: u32 = 200;

/// Which page to read. The default is the oldest 50.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// From 1 to 200.
    pub limit: u32,
    /// The [`next`](Page::next) of the page before.
    pub cursor: Option<RequestId>,
    /// Reverses the order.
    pub newest_first: bool,
}

impl Default for Paging {
    fn default() -> Self {
        Self { limit: 50, cursor: None, newest_first: false }
    }
}

impl Paging {
    pub(crate) const BAD_LIMIT: RequestError =
        RequestError::Invalid { name: "limit", problem: "must be a whole number from 1 to 200" };
    pub(crate) const BAD_CURSOR: RequestError =
        RequestError::Invalid { name: "cursor", problem: "must be the `next` of an earlier page" };
}

/// Some requests.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// Fewer than the limit only on the last page. A large one is a [`preview`](Request::preview).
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
        let (tenant, now) = (identity.tenant.as_deref(), self.shared.ledger.now());
        let answerable = |request: &Request, person: &Person| {
            request.answered(Ballot::APPROVE, person, now).is_ok()
        };
        let pending = Selection::Pending { tenant, now: now.as_millisecond() };
        let page = self.shared.page(pending, paging, approver, Purpose::Answering, answerable);
        self.shared.hand_over(page.await?, approver, false).await
    }

    /// The subject's own requests, in any state. An agent sees only those that it made.
    pub async fn mine(&self, subject: &Subject<V>, paging: Paging) -> Result<Page, RequestError> {
        let key = key(&subject.identity().ok_or(RequestError::Anonymous)?);
        let own = |request: &Request, person: &Person| person.made(request);
        let page =
            self.shared.page(Selection::Requester(&key), paging, subject, Purpose::Listing, own);
        self.shared.hand_over(page.await?, subject, false).await
    }

    /// All the requests of the auditor's tenant, in any state.
    ///
    /// It is for holders of the permission that [`Builder::auditors`](crate::Builder::auditors)
    /// names. Without one, there is no history to find.
    pub async fn history(
        &self,
        auditor: &Subject<V>,
        paging: Paging,
    ) -> Result<Page, RequestError> {
        let identity = auditor.identity().ok_or(RequestError::Anonymous)?;
        self.auditors.ok_or(RequestError::NotFound)?(
            auditor,
            self.shared.ledger.now().as_second(),
        )?;
        let all = Selection::Tenant(identity.tenant.as_deref());
        let page = self.shared.page(all, paging, auditor, Purpose::Listing, |_, _| true);
        self.shared.hand_over(page.await?, auditor, true).await
    }
}

impl Shared {
    /// Adds to a page what its viewer should know, and takes out what they may not have.
    async fn hand_over<V: Policy>(
        &self,
        Page { mut items, next }: Page,
        viewer: &Subject<V>,
        is_auditor: bool,
    ) -> Result<Page, RequestError> {
        self.add_similar(viewer, is_auditor, &mut items).await?;
        let people = self.people(viewer, &items, Purpose::Listing).await?;
        let items = items.into_iter().zip(people).map(|(request, person)| person.copy_of(request));
        Ok(Page { items: items.collect(), next })
    }

    /// Reads on until the page is full, so that it is never empty while wanted requests remain.
    pub(crate) async fn page<V: Policy>(
        &self,
        selection: Selection<'_>,
        Paging { limit, cursor, newest_first }: Paging,
        subject: &Subject<V>,
        purpose: Purpose,
        wanted: impl Fn(&Request, &Person) -> bool,
    ) -> Result<Page, RequestError> {
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(Paging::BAD_LIMIT);
        }
        if let Some(cursor) = cursor {
            let known = |request: &Request| {
                let person = Person::of(subject, request, self.ledger.now());
                person.is_some_and(|person| {
                    request.tenant() == person.identity.tenant.as_deref() || person.made(request)
                })
            };
            self.ledger.get(cursor).await?.filter(known).ok_or(Paging::BAD_CURSOR)?;
        }
        let (mut after, mut batch) = (cursor.map(|id| id.to_string()), limit + 1);
        let mut items: Vec<Request> = Vec::new();
        loop {
            let read = self
                .ledger
                .previews(Query { selection, after: after.as_deref(), limit: batch, newest_first })
                .await?;
            let is_last = read.len() < batch as usize;
            after = read.last().map(|(id, _)| id.clone());
            let requests: Vec<Request> =
                read.into_iter().filter_map(|(_, request)| request).collect();
            let people = self.people(subject, &requests, purpose).await?;
            let mut found: Vec<_> = requests.into_iter().zip(people).collect();
            found.retain(|(request, person)| wanted(request, person));
            let mut found = found.into_iter();
            loop {
                // Only those that are returned are proven, and one more to know of a next page.
                let room = limit as usize + 1 - items.len();
                let (mut requests, people): (Vec<_>, Vec<_>) = found.by_ref().take(room).unzip();
                if requests.is_empty() {
                    break;
                }
                self.ledger.prove_open(&mut requests).await?;
                let proven =
                    requests.into_iter().zip(people).filter(|(it, person)| wanted(it, person));
                items.extend(proven.map(|(request, _)| request));
                if items.len() > limit as usize {
                    items.pop();
                    return Ok(Page { next: items.last().map(|last| last.id), items });
                }
            }
            if is_last {
                return Ok(Page { items, next: None });
            }
            batch = MAX_LIMIT + 1;
        }
    }
}
