//! The store as the handle sees it: whole requests, as of now, within a deadline. Each change
//! that is stored here gets its evidence and its events here.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use permdock_core::Token;
use permdock_core::engine::Counter;

use super::upkeep::Upkeep;
use super::waiters::Waiters;
use crate::deadline::within;
use crate::error::{BoxError, Outage, QUOTA_STORE};
use crate::events::Happening;
use crate::evidence::witness::{EVENT_TYPE, Keyring, RECORD_TYPE};
use crate::evidence::{Append, Elevated, entries};
use crate::request::{Proof, Request, RequestId};
use crate::store::{
    Cap, Charge, Notice, Put, Query, Record, Store, StoreError, Transaction, Write, Written,
};
use crate::telemetry;

pub(super) const TENANT_IN_URL: &str = "{tenant}";
const STORE: &str = "the approval store";
/// How many damaged records are remembered, so that each is logged once and not at every sweep.
const MOST_REMEMBERED: usize = 1_000;

/// The app's own transaction, where it wants a write to be part of one.
pub(crate) type Via<'a> = Option<&'a mut dyn Transaction>;

pub(crate) struct Ledger {
    pub(super) store: Option<Arc<dyn Store>>,
    pub(super) clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub(crate) deadline: Duration,
    pub(super) waiters: Waiters,
    pub(super) inbox_url: Option<String>,
    pub(super) keys: Option<Keyring>,
    pub(super) upkeep: Upkeep,
    damaged: Mutex<HashSet<String>>,
}

/// What to do to a request.
pub(crate) enum Change<'a> {
    Create { request: &'a mut Request, cap: u32 },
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
            waiters: Waiters::default(),
            inbox_url: None,
            keys: None,
            upkeep: Upkeep::default(),
            damaged: Mutex::default(),
        }
    }
}

impl Ledger {
    /// The handle's time, cut to the millisecond because stores compare no finer.
    pub(crate) fn now(&self) -> Timestamp {
        let now = (self.clock)();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    pub(super) fn store(&self) -> Result<&dyn Store, Outage> {
        self.upkeep.keep_running();
        self.store.as_deref().ok_or_else(|| failed("the handle was built without one"))
    }

    /// Awaits a call to the store, within the deadline.
    pub(super) async fn in_time<T>(
        &self,
        call: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, Outage> {
        within(self.deadline, STORE, call).await
    }

    /// Its proof is left unchecked.
    fn read(&self, record: &Record) -> Result<Request, Outage> {
        let mut request = Request::from_record(record).map_err(failed)?.read_at(self.now());
        request.bookkeeping.proof = self.proof_offered_by(&record.document);
        Ok(request)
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
        self.proven(self.get_via(id, &mut None).await?).await
    }

    /// The request as it is stored, which may be forged.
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
        self.read_found(self.in_time(reading).await?, |record| record.id == id)
    }

    pub(crate) async fn latest(&self, token: Token) -> Result<Option<Request>, Outage> {
        let token = token.to_string();
        let record = self.in_time(self.store()?.latest(&token)).await?;
        self.proven(self.read_found(record, |record| record.token == token)?).await
    }

    /// Each record's id and request, which may be forged. A damaged record has no request, so that
    /// it does not fail the list.
    pub(crate) async fn list(
        &self,
        query: Query<'_>,
    ) -> Result<Vec<(String, Option<Request>)>, Outage> {
        let records = self.in_time(self.store()?.list(query)).await?;
        let read = records.into_iter().map(|record| {
            let request = self.read(&record).inspect_err(|error| self.report(&record.id, error));
            (record.id, request.ok())
        });
        Ok(read.collect())
    }

    /// Logs what is wrong with a record, once.
    pub(super) fn report(&self, id: &str, cause: &dyn std::fmt::Display) {
        let mut damaged = self.damaged.lock().unwrap_or_else(PoisonError::into_inner);
        if damaged.len() == MOST_REMEMBERED {
            damaged.clear();
        }
        if damaged.insert(id.to_owned()) {
            tracing::error!(record = ?id, cause = ?cause.to_string(), "PermDock passes over a record");
        }
    }

    pub(super) async fn usage(&self, counter: &Counter) -> Result<u64, Outage> {
        within(self.deadline, QUOTA_STORE, self.store()?.usage(&counter.key, counter.resets_at))
            .await
    }

    pub(super) async fn create(&self, request: &mut Request, cap: u32) -> Result<Written, Outage> {
        self.write(Some(Change::Create { request, cap }), &[], None, &mut None).await
    }

    /// Stores `next` and returns it, unless the request has changed since it was read as `before`.
    pub(super) async fn replace(
        &self,
        before: &Request,
        mut next: Request,
    ) -> Result<Option<Request>, Outage> {
        let written = self
            .write(Some(Change::Replace { before, next: &mut next }), &[], None, &mut None)
            .await?;
        Ok(matches!(written, Written::Done(_)).then_some(next))
    }

    /// The one place where anything is written.
    pub(crate) async fn write(
        &self,
        change: Option<Change<'_>>,
        charges: &[Charge],
        elevated: Option<&Elevated>,
        via: &mut Via<'_>,
    ) -> Result<Written, Outage> {
        let now = self.now();
        let (mut request, cap, happenings) = match change {
            Some(Change::Create { request, cap }) => (
                Some(request),
                Some(Cap { pending: cap, now: now.as_millisecond() }),
                vec![Happening::Asked],
            ),
            Some(Change::Replace { before, next }) => {
                self.refuse_other_key(before)?;
                next.bookkeeping.revision = next.bookkeeping.revision.saturating_add(1);
                next.bookkeeping.lapsed = false;
                // Its evidence and events would repeat what it says under this handle's signature.
                let is_sound = before.bookkeeping.proof == Proof::Sound;
                let happenings = Happening::between(before, next).filter(|_| is_sound).collect();
                (Some(next), None, happenings)
            }
            None => (None, None, Vec::new()),
        };
        let keys = self.keys.as_ref();
        let entries = request.as_deref_mut().map(|it| entries(&happenings, it, now, keys));
        let mut entries = entries.transpose().map_err(failed)?.unwrap_or_default();
        entries.extend(elevated.map(|it| it.entry(now, keys)).transpose().map_err(failed)?);
        let request = request.as_deref();
        let stored = request.map(|it| self.to_store(it)).transpose().map_err(failed)?;
        let chain = request.map(Request::tenant).or(elevated.map(|it| it.tenant.as_deref()));
        let notice = stored.as_ref().map(|(record, told)| Notice {
            request: &record.id,
            entries: &entries[..happenings.len()],
            document: told.as_ref().unwrap_or(&record.document),
            notifiers: &self.upkeep.notifier_names,
            now: now.as_millisecond(),
        });
        let write = Write {
            put: stored.as_ref().map(|(record, _)| Put { record, cap }),
            charges,
            evidence: chain
                .map(|tenant| Append { tenant, entries: &entries })
                .filter(|_| !entries.is_empty()),
            notice: notice.filter(|_| !happenings.is_empty()),
            deadline: Some(self.deadline),
        };
        let writing = match via {
            Some(transaction) => transaction.write(write),
            None => self.store()?.write(write),
        };
        let written =
            within(self.deadline, if charges.is_empty() { STORE } else { QUOTA_STORE }, writing)
                .await?;
        if let (Written::Done(_), Some(request)) = (written, request) {
            self.waiters.wake(request.id);
            self.upkeep.wake_couriers();
            happenings.iter().for_each(|event| telemetry::approval(&request.permission, event));
        }
        Ok(written)
    }

    /// The request's record, and the document for its events where that must be another.
    fn to_store(&self, request: &Request) -> Result<(Record, Option<String>), BoxError> {
        let mut record = request.to_record()?;
        // A signed copy must not pass for the record, or it could be put back later.
        let is_own = self.keys.is_none() && !Request::may_be_previewed(record.document.len());
        let mut told = (!is_own).then(|| request.clone().previewed().to_document()).transpose()?;
        if let Some(keys) = &self.keys {
            told.iter_mut().for_each(|document| keys.witness(EVENT_TYPE, document));
            // Signing a record that had no proof would make a forgery true.
            if request.bookkeeping.proof == Proof::Sound {
                keys.witness(RECORD_TYPE, &mut record.document);
            }
        }
        Ok((record, told))
    }

    /// Where a person opens this request.
    pub(crate) fn link(&self, request: &Request) -> Option<String> {
        // The tenant may stand in the host's name, so even a dot is escaped.
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
        let mut url = self.inbox_url.clone()?;
        if url.contains(TENANT_IN_URL) {
            url = url.replace(
                TENANT_IN_URL,
                &utf8_percent_encode(request.tenant()?, ESCAPED).to_string(),
            );
        }
        Some(format!("{url}?request={}", request.id))
    }
}
