//! Records, with an index for each way that they are selected.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::store::{Cap, Put, Query, Record, Selection, Written};

/// The indexes hold positions in `records`, which is in order of creation.
#[derive(Debug, Default)]
pub(super) struct Records {
    records: Vec<Record>,
    by_id: HashMap<String, usize>,
    latest_by_token: HashMap<String, usize>,
    by_requester: HashMap<String, BTreeSet<usize>>,
    by_tenant: HashMap<Option<String>, BTreeSet<usize>>,
    by_row: HashMap<String, BTreeSet<usize>>,
    open: BTreeSet<usize>,
    ended: BTreeSet<usize>,
    pending_by_tenant: HashMap<Option<String>, BTreeSet<usize>>,
    pending_by_requester: HashMap<String, BTreeSet<usize>>,
}

impl Records {
    pub(super) fn obstacle(&self, Put { record, cap }: Put<'_>) -> Option<Written> {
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

    pub(super) fn put(&mut self, record: &Record) {
        let position = *self.by_id.entry(record.id.clone()).or_insert(self.records.len());
        if let Some(stored) = self.records.get_mut(position) {
            if let Some(row) = std::mem::replace(stored, record.clone()).row
                && let Entry::Occupied(mut others) = self.by_row.entry(row)
                && others.get_mut().remove(&position)
                && others.get().is_empty()
            {
                others.remove();
            }
        } else {
            self.records.push(record.clone());
            self.latest_by_token.insert(record.token.clone(), position);
            self.by_requester.entry(record.requester.clone()).or_default().insert(position);
            self.by_tenant.entry(record.tenant.clone()).or_default().insert(position);
        }
        if let Some(row) = &record.row {
            self.by_row.entry(row.clone()).or_default().insert(position);
        }
        self.index_status(position);
    }

    pub(super) fn get(&self, id: &str) -> Option<Record> {
        self.by_id.get(id).map(|&position| self.records[position].clone())
    }

    pub(super) fn latest(&self, token: &str) -> Option<Record> {
        self.latest_by_token.get(token).map(|&position| self.records[position].clone())
    }

    pub(super) fn list(&self, query: Query<'_>) -> Vec<Record> {
        let range = match query.after.map(|id| self.by_id.get(id)) {
            None => 0..usize::MAX,
            Some(None) => 0..0,
            Some(Some(&cursor)) if query.newest_first => 0..cursor,
            Some(Some(&cursor)) => cursor + 1..usize::MAX,
        };
        let index = match query.selection {
            Selection::Pending { tenant, .. } => {
                self.pending_by_tenant.get(&tenant.map(str::to_owned))
            }
            Selection::Requester(requester) => self.by_requester.get(requester),
            Selection::Tenant(tenant) => self.by_tenant.get(&tenant.map(str::to_owned)),
            Selection::Row(row) => self.by_row.get(row),
            Selection::Due(_) => Some(&self.open),
            Selection::Ended(_) => Some(&self.ended),
        };
        let mut records = self.read(index, range).filter(|record| match query.selection {
            Selection::Pending { now, .. } => record.expires_at > now,
            Selection::Due(by) => record.due_at.is_some_and(|due| due <= by),
            Selection::Ended(by) => record.ended_at.is_some_and(|ended| ended <= by),
            _ => true,
        });
        let in_order = std::iter::from_fn(|| {
            if query.newest_first { records.next_back() } else { records.next() }
        });
        in_order.take(query.limit as usize).cloned().collect()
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
            (&mut self.ended, record.ended_at.is_some()),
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
