//! The store for tests and single processes.

mod outbox;
mod records;

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use async_trait::async_trait;

use self::outbox::Outbox;
use self::records::Records;
use super::chain::{Head, Link};
use super::{
    Backlog, Delivery, Query, Record, Round, Sealing, Store, StoreError, Unsealed, Write, Written,
};

/// Keeps requests in this process, all of them, until it ends. Clones share them.
///
/// For tests and demos. Build it once, outside any per-worker closure.
#[derive(Clone, Debug)]
pub struct MemoryStore {
    tables: Arc<Mutex<Tables>>,
    built_on: ThreadId,
}

#[derive(Debug, Default)]
struct Tables {
    records: Records,
    /// The end of each counter's window, and its count.
    counters: HashMap<String, (i64, u64)>,
    chains: BTreeMap<Option<String>, (Head, Vec<Link>)>,
    journal: BTreeMap<Option<String>, BTreeMap<i64, String>>,
    last_sequence: i64,
    outbox: Outbox,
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
    fn counter(&self, name: &str, resets_at: i64) -> (i64, u64) {
        self.counters
            .get(name)
            .copied()
            .filter(|(end, _)| *end >= resets_at)
            .unwrap_or((resets_at, 0))
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn write(&self, write: Write<'_>) -> Result<Written, StoreError> {
        let tables = &mut *self.tables();
        if let Some(obstacle) = write.put.and_then(|put| tables.records.obstacle(put)) {
            return Ok(obstacle);
        }
        let mut counts = Vec::new();
        for charge in write.charges {
            let (end, used) = tables.counter(&charge.counter, charge.resets_at);
            let used = used.saturating_add(charge.calls.into());
            if charge.cap.is_some_and(|cap| used > cap.into()) {
                return Ok(Written::Exhausted);
            }
            counts.push((charge.counter.clone(), (end, used)));
        }
        let count = counts.first().map(|&(_, (_, used))| used);
        tables.counters.extend(counts);
        if let Some(put) = write.put {
            tables.records.put(put.record);
        }
        if let Some(append) = write.evidence.filter(|append| !append.entries.is_empty()) {
            let journal = tables.journal.entry(append.tenant.map(str::to_owned)).or_default();
            for entry in append.entries {
                tables.last_sequence += 1;
                journal.insert(tables.last_sequence, entry.clone());
            }
        }
        if let Some(notice) = write.notice {
            tables.outbox.add(notice);
        }
        Ok(Written::Done(count))
    }

    async fn get(&self, id: &str) -> Result<Option<Record>, StoreError> {
        Ok(self.tables().records.get(id))
    }

    async fn latest(&self, token: &str) -> Result<Option<Record>, StoreError> {
        Ok(self.tables().records.latest(token))
    }

    async fn list(&self, query: Query<'_>) -> Result<Vec<Record>, StoreError> {
        Ok(self.tables().records.list(query))
    }

    async fn usage(&self, counter: &str, resets_at: i64) -> Result<u64, StoreError> {
        Ok(self.tables().counter(counter, resets_at).1)
    }

    async fn head(&self, tenant: Option<&str>) -> Result<Option<Head>, StoreError> {
        Ok(self.tables().chains.get(&tenant.map(str::to_owned)).map(|(head, _)| head.clone()))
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

    async fn unsealed_tenants(&self) -> Result<Vec<Option<String>>, StoreError> {
        Ok(self.tables().journal.keys().cloned().collect())
    }

    async fn unsealed(
        &self,
        tenant: Option<&str>,
        limit: u32,
    ) -> Result<Vec<Unsealed>, StoreError> {
        let tables = self.tables();
        let entries = tables.journal.get(&tenant.map(str::to_owned)).into_iter().flatten();
        let entries = entries.map(|(&sequence, entry)| Unsealed { sequence, entry: entry.clone() });
        Ok(entries.take(limit as usize).collect())
    }

    async fn seal(&self, sealing: Sealing<'_>) -> Result<bool, StoreError> {
        let (mut tables, tenant) = (self.tables(), &sealing.head.tenant);
        if tables.chains.get(tenant).map_or(0, |(head, _)| head.length) != sealing.follows() {
            return Ok(false);
        }
        let (head, links) = tables.chains.entry(tenant.clone()).or_default();
        head.clone_from(sealing.head);
        links.extend_from_slice(sealing.links);
        let mut journal = tables.journal.remove(tenant).unwrap_or_default();
        sealing.sealed.iter().for_each(|sequence| _ = journal.remove(sequence));
        if !journal.is_empty() {
            tables.journal.insert(tenant.clone(), journal);
        }
        Ok(true)
    }

    async fn subscribe(&self, notifier: &str, until: i64) -> Result<(), StoreError> {
        self.tables().outbox.subscriptions.insert(notifier.to_owned(), until);
        Ok(())
    }

    async fn deliver(&self, round: Round<'_>) -> Result<Vec<Delivery>, StoreError> {
        Ok(self.tables().outbox.deliver(round))
    }

    async fn redeliver(&self) -> Result<u64, StoreError> {
        Ok(self.tables().outbox.redeliver())
    }

    async fn discard_deliveries(&self, by: i64, now: i64) -> Result<(), StoreError> {
        self.tables().outbox.discard(by, now);
        Ok(())
    }

    async fn backlog(&self) -> Result<Backlog, StoreError> {
        let tables = self.tables();
        let (undelivered, given_up) = tables.outbox.counts();
        let unsealed = tables.journal.values().map(|entries| entries.len() as u64).sum();
        Ok(Backlog { unsealed, undelivered, given_up })
    }
}
