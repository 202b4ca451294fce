//! The store as the handle sees it: whole requests, as of now, within a deadline. Each change
//! that is stored here gets its evidence here, and is told of here.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use permdock_core::Token;
use permdock_core::engine::Counter;
use tokio::task::JoinHandle;

use super::waiters::Waiters;
use crate::deadline::within;
use crate::error::{BoxError, Outage, QUOTA_STORE};
use crate::events::{ApprovalEvent, Happening, Queue};
use crate::evidence::{Append, Elevated, Signer, entries};
use crate::request::{Request, RequestId};
use crate::store::{Cap, Charge, Put, Query, Record, Store, Transaction, Write, Written};

const STORE: &str = "the approval store";

/// The app's own transaction, where it wants a write to be part of one.
pub(crate) type Via<'a> = Option<&'a mut dyn Transaction>;

pub(crate) struct Ledger {
    pub(super) store: Option<Arc<dyn Store>>,
    pub(super) clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub(crate) deadline: Duration,
    pub(super) waiters: Arc<Waiters>,
    pub(super) notifiers: Vec<Queue<ApprovalEvent>>,
    pub(super) inbox_url: Option<String>,
    pub(super) signer: Option<Box<Signer>>,
    listener: Mutex<Option<JoinHandle<()>>>,
}

/// What to do to a request.
pub(crate) enum Change<'a> {
    Create { request: &'a Request, cap: u32 },
    Replace { before: &'a Request, next: &'a mut Request },
}

pub(crate) fn failed(source: impl Into<BoxError>) -> Outage {
    Outage::Failed { what: STORE, source: source.into() }
}

pub(crate) fn contended() -> Outage {
    failed("it refused every conditional write")
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            store: None,
            clock: Box::new(Timestamp::now),
            deadline: Duration::from_secs(5),
            waiters: Arc::default(),
            notifiers: Vec::new(),
            inbox_url: None,
            signer: None,
            listener: Mutex::default(),
        }
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.listener
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .for_each(JoinHandle::abort);
    }
}

impl Ledger {
    /// The handle's time, cut to the millisecond because stores compare no finer.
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

    /// Reads the record that a lookup found, and fails if it is not the one that was asked for. A
    /// store that ignored case, for example, could otherwise return another call's approval.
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

    pub(crate) async fn get(&self, id: RequestId) -> Result<Option<Request>, Outage> {
        self.get_via(id, &mut None).await
    }

    pub(crate) async fn get_via(
        &self,
        id: RequestId,
        via: &mut Via<'_>,
    ) -> Result<Option<Request>, Outage> {
        let id = id.to_string();
        let reading = match via {
            Some(transaction) => transaction.get(&id),
            None => self.store()?.get(&id),
        };
        self.read_found(within(self.deadline, STORE, reading).await?, |record| record.id == id)
    }

    pub(crate) async fn latest(&self, token: Token) -> Result<Option<Request>, Outage> {
        let token = token.to_string();
        let record = within(self.deadline, STORE, self.store()?.latest(&token)).await?;
        self.read_found(record, |record| record.token == token)
    }

    /// Each record's id and request. A damaged record has no request, so that it does not fail the
    /// list.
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

    pub(super) async fn usage(&self, counter: &Counter) -> Result<u64, Outage> {
        within(self.deadline, QUOTA_STORE, self.store()?.usage(&counter.key, counter.resets_at))
            .await
    }

    pub(super) async fn create(&self, request: &Request, cap: u32) -> Result<Written, Outage> {
        self.write(Some(Change::Create { request, cap }), None, None, &mut None).await
    }

    /// Stores `next` and returns it, unless the request has changed since it was read as `before`.
    pub(super) async fn replace(
        &self,
        before: &Request,
        mut next: Request,
    ) -> Result<Option<Request>, Outage> {
        let written = self
            .write(Some(Change::Replace { before, next: &mut next }), None, None, &mut None)
            .await?;
        Ok(matches!(written, Written::Done(_)).then_some(next))
    }

    /// The one place where anything is written.
    pub(crate) async fn write(
        &self,
        change: Option<Change<'_>>,
        charge: Option<&Charge>,
        elevated: Option<&Elevated>,
        via: &mut Via<'_>,
    ) -> Result<Written, Outage> {
        let now = self.now();
        let (request, cap, happenings): (Option<&Request>, _, Vec<Happening>) = match change {
            Some(Change::Create { request, cap }) => (
                Some(request),
                Some(Cap { pending: cap, now: now.as_millisecond() }),
                vec![Happening::Asked],
            ),
            Some(Change::Replace { before, next }) => {
                next.bookkeeping.revision = next.bookkeeping.revision.saturating_add(1);
                (Some(&*next), None, Happening::between(before, next).collect())
            }
            None => (None, None, Vec::new()),
        };
        let record = request.map(Request::to_record).transpose().map_err(failed)?;
        let entries = request.map(|request| entries(&happenings, request, now));
        let mut entries = entries.transpose().map_err(failed)?.unwrap_or_default();
        entries.extend(elevated.map(|elevated| elevated.entry(now)).transpose().map_err(failed)?);
        let chain =
            request.map(Request::tenant).or(elevated.map(|elevated| elevated.tenant.as_deref()));
        let write = Write {
            put: record.as_ref().map(|record| Put { record, cap }),
            charge,
            evidence: chain.map(|tenant| Append::new(tenant, &entries, self.signer.as_deref())),
        };
        let writing = match via {
            Some(transaction) => transaction.write(write),
            None => self.store()?.write(write),
        };
        let written =
            within(self.deadline, if charge.is_some() { QUOTA_STORE } else { STORE }, writing)
                .await?;
        if let (Written::Done(_), Some(request)) = (written, request) {
            self.tell(&happenings, request, now);
        }
        Ok(written)
    }

    /// Where a person opens this request.
    pub(crate) fn link(&self, id: RequestId) -> Option<String> {
        self.inbox_url.as_ref().map(|url| format!("{url}?request={id}"))
    }

    fn tell(&self, happenings: &[Happening], request: &Request, now: Timestamp) {
        self.waiters.wake(request.id);
        for &kind in happenings.iter().filter(|_| !self.notifiers.is_empty()) {
            let event = Arc::new(ApprovalEvent::new(kind, request, self.link(request.id), now));
            self.notifiers.iter().for_each(|notifier| notifier.send(&event));
        }
    }

    /// Has the store wake waiters for changes that other processes make, if it can.
    pub(super) fn listen(&self) {
        let mut listener = self.listener.lock().unwrap_or_else(PoisonError::into_inner);
        // The task ends with the runtime that spawned it, so it may have to be started again.
        if let Some(store) =
            self.store.clone().filter(|_| listener.as_ref().is_none_or(JoinHandle::is_finished))
        {
            let waiters = Arc::clone(&self.waiters);
            let wake = move |id: Option<&str>| match id.and_then(|id| id.parse().ok()) {
                Some(id) => waiters.wake(id),
                None => waiters.wake_all(),
            };
            *listener = Some(tokio::spawn(async move { store.listen(&wake).await }));
        }
    }
}
