//! The store for tests and single processes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Bound, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use async_trait::async_trait;

use super::chain::{Head, Link};
use super::contract::{Cap, Put, Query, Record, Selection, Store, StoreError, Write, Written};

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
    chains: BTreeMap<Option<String>, (Head, Vec<Link>)>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self { tables: Arc::default(), built_on: thread::current().id() }
    }

    /// Lets an adapter whose server runs the app's set-up once for each worker notice a store that
    /// was built there, and so is not shared with the other workers.
    #[doc(hidden)]
    pub fn was_built_on_this_thread(&self) -> bool {
        self.built_on == thread::current().id()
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
    fn obstacle(&self, Put { record, cap }: Put<'_>) -> Option<Written> {
        let Some(Cap { pending, now }) = cap else {
            let stored = self.by_id.get(&record.id).map(|&at| self.records[at].revision);
            return (stored != record.revision.checked_sub(1) || stored.is_none())
                .then_some(Written::Conflict);
        };
        let latest = self.latest_by_token.get(&record.token);
        if latest.is_some_and(|&latest| self.records[latest].generation >= record.generation) {
            return Some(Written::Conflict);
        }
        let others = self.read(self.pending_by_requester.get(&record.requester), 0..usize::MAX);
        (others.filter(|other| other.expires_at > now).count() >= pending as usize)
            .then_some(Written::OverCap)
    }

    fn put(&mut self, record: &Record) {
        let position = *self.by_id.entry(record.id.clone()).or_insert(self.records.len());
        if let Some(stored) = self.records.get_mut(position) {
            stored.clone_from(record);
        } else {
            self.records.push(record.clone());
            self.latest_by_token.insert(record.token.clone(), position);
            self.by_requester.entry(record.requester.clone()).or_default().insert(position);
            self.by_tenant.entry(record.tenant.clone()).or_default().insert(position);
            if let Some(row) = &record.row {
                self.by_row.entry(row.clone()).or_default().insert(position);
            }
        }
        self.index_status(position);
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
    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        let mut tables = self.tables();
        if let Some(obstacle) = write.put.and_then(|put| tables.obstacle(put)) {
            return Ok(obstacle);
        }
        let mut count = None;
        if let Some(charge) = write.charge {
            let (end, used) = tables.counter(&charge.counter, charge.resets_at);
            if charge.cap.is_some_and(|cap| used >= cap.into()) {
                return Ok(Written::Exhausted);
            }
            tables.counters.insert(charge.counter.clone(), (end, used + 1));
            count = Some(used + 1);
        }
        if let Some(put) = write.put {
            tables.put(put.record);
        }
        if let Some(append) = write.evidence {
            let (head, links) = tables.chains.entry(append.tenant.map(str::to_owned)).or_default();
            let (added, next) = append.after(head);
            links.extend(added);
            *head = next;
        }
        Ok(Written::Done(count))
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        let tables = self.tables();
        Ok(tables.by_id.get(id).map(|&position| tables.records[position].clone()))
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        let tables = self.tables();
        Ok(tables.latest_by_token.get(token).map(|&position| tables.records[position].clone()))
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

    async fn heads(&self, after: Option<&Head>, limit: u32) -> Result<Vec<Head>, StoreError> {
        let from = after.map_or(Bound::Unbounded, |head| Bound::Excluded(&head.tenant));
        let tables = self.tables();
        let chains = tables.chains.range::<Option<String>, _>((from, Bound::Unbounded));
        Ok(chains.take(limit as usize).map(|(_, (head, _))| head.clone()).collect())
    }

    async fn links(
        &self,
        tenant: Option<&str>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<Link>, StoreError> {
        let tables = self.tables();
        let links =
            tables.chains.get(&tenant.map(str::to_owned)).map_or(&[][..], |(_, links)| links);
        Ok(links
            .iter()
            .skip(usize::try_from(after).unwrap_or(0))
            .take(limit as usize)
            .cloned()
            .collect())
    }
}
