//! The store as the handle sees it: whole requests, as of now, within a deadline. Each change
//! that is stored here is also told of here.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use permdock_core::__private::Counter;
use permdock_core::Token;

use super::waiters::Waiters;
use crate::deadline::within;
use crate::error::{BoxError, Outage, QUOTA_STORE};
use crate::events::{ApprovalEvent, Happening, Queue};
use crate::request::{Request, RequestId};
use crate::store::{Charge, Created, Query, Record, Spent, Store};

const STORE: &str = "the approval store";

/// A conditional write fails only when another succeeded, so honest stores never come near this.
pub(super) const MAX_TRIES: usize = 1_000;

pub(crate) struct Ledger {
    pub(super) store: Option<Box<dyn Store>>,
    pub(super) clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub(crate) deadline: Duration,
    pub(super) waiters: Waiters,
    pub(super) notifiers: Vec<Queue<ApprovalEvent>>,
    pub(super) inbox_url: Option<String>,
}

pub(super) fn failed(source: impl Into<BoxError>) -> Outage {
    Outage::Failed { what: STORE, source: source.into() }
}

pub(super) fn contended() -> Outage {
    failed("it refused every conditional write")
}

impl Ledger {
    /// To the millisecond, which is what stores compare.
    pub(crate) fn now(&self) -> Timestamp {
        let now = (self.clock)();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    fn store(&self) -> Result<&dyn Store, Outage> {
        self.store.as_deref().ok_or_else(|| failed("the handle was built without one"))
    }

    fn read(&self, record: &Record) -> Result<Request, Outage> {
        Ok(Request::from_record(record).map_err(failed)?.read_at(self.now()))
    }

    /// A store that compares keys loosely must not pass one call's approval off as another's.
    fn read_found(
        &self,
        record: Option<Record>,
        is_wanted: impl Fn(&Record) -> bool,
    ) -> Result<Option<Request>, Outage> {
        match record {
            Some(record) if is_wanted(&record) => self.read(&record).map(Some),
            Some(_) => Err(failed("it returned another request than the one asked for")),
            None => Ok(None),
        }
    }

    pub(super) async fn get(&self, id: RequestId) -> Result<Option<Request>, Outage> {
        let id = id.to_string();
        let record = within(self.deadline, STORE, self.store()?.get(&id)).await?;
        self.read_found(record, |record| record.id == id)
    }

    pub(super) async fn latest(&self, token: Token) -> Result<Option<Request>, Outage> {
        let token = token.to_string();
        let record = within(self.deadline, STORE, self.store()?.latest(&token)).await?;
        self.read_found(record, |record| record.token == token)
    }

    /// Each record's id, with its request unless that is damaged: one must not hide the others.
    pub(crate) async fn list(
        &self,
        query: Query<'_>,
    ) -> Result<Vec<(String, Option<Request>)>, Outage> {
        let records = within(self.deadline, STORE, self.store()?.list(query)).await?;
        let read = records.into_iter().map(|record| {
            let request = self
                .read(&record)
                .inspect_err(|error| tracing::error!(%error, "left out of a list"));
            (record.id, request.ok())
        });
        Ok(read.collect())
    }

    pub(super) async fn create(&self, request: &Request, cap: u32) -> Result<Created, Outage> {
        let (record, now) =
            (request.to_record().map_err(failed)?, request.created_at.as_millisecond());
        let created = within(self.deadline, STORE, self.store()?.create(&record, cap, now)).await?;
        self.tell((created == Created::Stored).then_some(Happening::Asked), request);
        Ok(created)
    }

    /// Stores `next` and returns it, unless the request has changed since it was read as `before`.
    pub(super) async fn replace(
        &self,
        before: &Request,
        mut next: Request,
    ) -> Result<Option<Request>, Outage> {
        let record = revise(&mut next)?;
        let stored =
            within(self.deadline, STORE, self.store()?.update(&record)).await?.then_some(next);
        Ok(stored.inspect(|next| self.tell(Happening::between(before, next), next)))
    }

    /// Where a person opens this request.
    pub(crate) fn link(&self, id: RequestId) -> Option<String> {
        self.inbox_url.as_ref().map(|url| format!("{url}?request={id}"))
    }

    fn tell(&self, happenings: impl IntoIterator<Item = Happening>, request: &Request) {
        self.waiters.wake(request.id);
        for kind in happenings.into_iter().filter(|_| !self.notifiers.is_empty()) {
            let event =
                Arc::new(ApprovalEvent::new(kind, request, self.link(request.id), self.now()));
            self.notifiers.iter().for_each(|notifier| notifier.send(&event));
        }
    }

    pub(super) async fn usage(&self, counter: &Counter) -> Result<u64, Outage> {
        within(self.deadline, QUOTA_STORE, self.store()?.usage(&counter.key, counter.resets_at))
            .await
    }

    pub(super) async fn spend(
        &self,
        charge: &Charge,
        mut consumed: Option<Request>,
    ) -> Result<Spent, Outage> {
        let record = consumed.as_mut().map(revise).transpose()?;
        let spent =
            within(self.deadline, QUOTA_STORE, self.store()?.spend(charge, record.as_ref()))
                .await?;
        if let (Spent::Counted(_), Some(request)) = (spent, &consumed) {
            self.tell([Happening::Resumed], request);
        }
        Ok(spent)
    }
}

fn revise(next: &mut Request) -> Result<Record, Outage> {
    next.bookkeeping.revision = next.bookkeeping.revision.saturating_add(1);
    next.to_record().map_err(failed)
}
