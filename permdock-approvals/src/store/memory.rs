//! The store for tests and single processes.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use async_trait::async_trait;

use super::contract::{Charge, Created, Query, Record, Selection, Spent, Store, StoreError};

/// Keeps requests in this process, all of them, until it ends. Clones share them.
///
/// For tests and demos. Build it once, outside any per-worker closure.
#[derive(Clone, Debug)]
pub struct MemoryStore {
    tables: Arc<Mutex<Tables>>,
    built_on: ThreadId,
}

/// The indexes hold positions in `records`, which is in order of creation.
#[derive(Debug, Default)]
struct Tables {
    records: Vec<Record>,
    by_id: HashMap<String, usize>,
    latest_by_token: HashMap<String, usize>,
    by_requester: HashMap<String, BTreeSet<usize>>,
    by_tenant: HashMap<Option<String>, BTreeSet<usize>>,
    by_row: HashMap<String, BTreeSet<usize>>,
    open: BTreeSet<usize>,
    pending_by_tenant: HashMap<Option<String>, BTreeSet<usize>>,
    pending_by_requester: HashMap<String, BTreeSet<usize>>,
    /// The end of each counter's window, and its count.
    counters: HashMap<String, (i64, u64)>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self { tables: Arc::default(), built_on: thread::current().id() }
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self::new()
    }
}

impl Tables {
    fn update(&mut self, record: &Record) -> bool {
        let position = self.by_id.get(&record.id).copied();
        let Some(position) =
            position.filter(|&at| self.records[at].revision + 1 == record.revision)
        else {
            return false;
        };
        self.records[position] = record.clone();
        self.index_status(position);
        true
    }

    fn counter(&self, name: &str, resets_at: i64) -> (i64, u64) {
        self.counters
            .get(name)
            .copied()
            .filter(|(end, _)| *end >= resets_at)
            .unwrap_or((resets_at, 0))
    }

    fn index_status(&mut self, position: usize) {
        let record = &self.records[position];
        let by_tenant = self.pending_by_tenant.entry(record.tenant.clone()).or_default();
        let by_requester = self.pending_by_requester.entry(record.requester.clone()).or_default();
        let pending = record.status == "pending";
        for (index, belongs) in [
            (by_tenant, pending),
            (by_requester, pending),
            (&mut self.open, record.due_at.is_some()),
        ] {
            if belongs {
                index.insert(position)
            } else {
                index.remove(&position)
            };
        }
    }

    fn read<'a>(
        &'a self,
        index: Option<&'a BTreeSet<usize>>,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = &'a Record> {
        index
            .into_iter()
            .flat_map(move |index| index.range(range.clone()))
            .map(|&position| &self.records[position])
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn create(&self, record: &Record, cap: u32, now: i64) -> Result<Created, StoreError> {
        let mut tables = self.tables();
        let latest = tables.latest_by_token.get(&record.token);
        if latest.is_some_and(|&latest| tables.records[latest].generation >= record.generation) {
            return Ok(Created::Taken);
        }
        let pending =
            tables.read(tables.pending_by_requester.get(&record.requester), 0..usize::MAX);
        if pending.filter(|other| other.expires_at > now).count() >= cap as usize {
            return Ok(Created::OverCap);
        }
        let position = tables.records.len();
        tables.records.push(record.clone());
        tables.by_id.insert(record.id.clone(), position);
        tables.latest_by_token.insert(record.token.clone(), position);
        tables.by_requester.entry(record.requester.clone()).or_default().insert(position);
        tables.by_tenant.entry(record.tenant.clone()).or_default().insert(position);
        if let Some(row) = &record.row {
            tables.by_row.entry(row.clone()).or_default().insert(position);
        }
        tables.index_status(position);
        Ok(Created::Stored)
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        let tables = self.tables();
        Ok(tables.by_id.get(id).map(|&position| tables.records[position].clone()))
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        let tables = self.tables();
        Ok(tables.latest_by_token.get(token).map(|&position| tables.records[position].clone()))
    }

    async fn update(&self, record: &Record) -> Result<bool, StoreError> {
        Ok(self.tables().update(record))
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        let tables = self.tables();
        let range = match query.after.map(|id| tables.by_id.get(id)) {
            None => 0..usize::MAX,
            Some(None) => 0..0,
            Some(Some(&cursor)) if query.newest_first => 0..cursor,
            Some(Some(&cursor)) => cursor + 1..usize::MAX,
        };
        let index = match query.selection {
            Selection::Pending { tenant, .. } => {
                tables.pending_by_tenant.get(&tenant.map(str::to_owned))
            }
            Selection::Requester(requester) => tables.by_requester.get(requester),
            Selection::Tenant(tenant) => tables.by_tenant.get(&tenant.map(str::to_owned)),
            Selection::Row(row) => tables.by_row.get(row),
            Selection::Due(_) => Some(&tables.open),
        };
        let mut records = tables.read(index, range).filter(|record| match query.selection {
            Selection::Pending { now, .. } => record.expires_at > now,
            Selection::Due(by) => record.due_at.is_some_and(|due| due <= by),
            _ => true,
        });
        let in_order = std::iter::from_fn(|| {
            if query.newest_first { records.next_back() } else { records.next() }
        });
        Ok(in_order.take(query.limit as usize).cloned().collect())
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        Ok(self.tables().counter(counter, resets_at).1)
    }

    async fn spend(&self, charge: &Charge, consumed: Option<&Record>) -> Result<Spent, StoreError> {
        let mut tables = self.tables();
        let (end, used) = tables.counter(&charge.counter, charge.resets_at);
        if charge.cap.is_some_and(|cap| used >= cap.into()) {
            return Ok(Spent::Exhausted);
        }
        if consumed.is_some_and(|record| !tables.update(record)) {
            return Ok(Spent::Conflict);
        }
        tables.counters.insert(charge.counter.clone(), (end, used + 1));
        Ok(Spent::Counted(used + 1))
    }

    fn private_to(&self) -> Option<ThreadId> {
        Some(self.built_on)
    }
}
