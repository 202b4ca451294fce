//! What the rules share.

use std::fmt::Debug;
use std::sync::Arc;

use super::Problem;
use crate::store::chain::{Append, Head, Link};
use crate::store::{
    Cap, Charge, Put, Record, Sealing, Store, StoreError, Unsealed, Write, Written,
};

pub(super) type Checked<T = ()> = Result<T, Problem>;

/// In Unix milliseconds, so too large for a 32-bit column.
pub(super) const NOW: i64 = 1_900_000_000_000;
/// In Unix seconds, and also too large.
pub(super) const WINDOW: i64 = 4_000_000_000;
pub(super) const DONE: Written = Written::Done(None);

/// Rules write through `one` and read through `other`, unless they race the two.
#[derive(Clone)]
pub(super) struct Stores {
    pub(super) one: Arc<dyn Store>,
    pub(super) other: Arc<dyn Store>,
}

impl Stores {
    pub(super) async fn expect(
        &self,
        what: &'static str,
        write: Write<'_>,
        expected: Written,
    ) -> Checked {
        same(what, self.one.write(write).await?, expected)
    }

    pub(super) async fn add(&self, record: &Record) -> Checked {
        self.expect("creating a record", create(record, u32::MAX), DONE).await
    }

    pub(super) async fn end(&self, record: &Record, status: &str) -> Checked {
        self.expect("updating a record", update(&ended(record, status)), DONE).await
    }

    pub(super) async fn holds(&self, what: &'static str, record: &Record) -> Checked {
        same(what, self.other.get(&record.id).await?.as_ref(), Some(record))
    }

    pub(super) async fn journal(&self, tenant: Option<&str>) -> Checked<Vec<String>> {
        Ok(self.other.unsealed(tenant, 1_000).await?.into_iter().map(|it| it.entry).collect())
    }
}

/// One attempt to seal up to `limit` of a tenant's entries, as a handle makes it.
pub(super) struct Attempt {
    pub(super) head: Head,
    pub(super) links: Vec<Link>,
    sealed: Vec<i64>,
}

impl Attempt {
    pub(super) async fn prepare(
        store: &dyn Store,
        tenant: Option<&str>,
        limit: u32,
    ) -> Result<Self, StoreError> {
        let new = || Head { tenant: tenant.map(str::to_owned), ..Head::default() };
        let mut head = store.head(tenant).await?.unwrap_or_else(new);
        let unsealed = store.unsealed(tenant, limit).await?.into_iter();
        let (sealed, links) =
            unsealed.map(|Unsealed { sequence, entry }| (sequence, head.extend(entry))).unzip();
        // A store only keeps a signature, so any text that differs for each head will do.
        head.signature = Some(head.claims().to_string());
        Ok(Self { head, links, sealed })
    }

    pub(super) fn sealing(&self) -> Sealing<'_> {
        Sealing { head: &self.head, links: &self.links, sealed: &self.sealed }
    }
}

pub(super) fn same<T: Debug + PartialEq>(what: &'static str, found: T, expected: T) -> Checked {
    if found == expected {
        return Ok(());
    }
    Err(Problem::Wrong { what, expected: format!("{expected:?}"), found: format!("{found:?}") })
}

/// A pending record with an id and a token of its own. The id is a UUID, as the handle's are.
pub(super) fn pending(requester: &str) -> Record {
    let id = uuid::Uuid::new_v4().to_string();
    Record {
        token: format!("Token-{id}"),
        id,
        generation: 0,
        revision: 0,
        tenant: Some("acme".to_owned()),
        requester: requester.to_owned(),
        row: None,
        status: "pending".to_owned(),
        expires_at: NOW + 1_000,
        due_at: Some(NOW + 1_000),
        ended_at: None,
        // A JSON column would reorder, respace or round this.
        document: r#"{"z": 1.10,  "a":"é😀'\u0000\\"}"#.to_owned(),
    }
}

pub(super) fn ended(record: &Record, status: &str) -> Record {
    Record {
        revision: record.revision + 1,
        status: status.to_owned(),
        due_at: None,
        ended_at: Some(NOW),
        ..record.clone()
    }
}

pub(super) fn create(record: &Record, pending: u32) -> Write<'_> {
    Write { put: Some(Put { record, cap: Some(Cap { pending, now: NOW }) }), ..Write::default() }
}

pub(super) fn update(record: &Record) -> Write<'_> {
    Write { put: Some(Put { record, cap: None }), ..Write::default() }
}

pub(super) fn charge(counter: &str, cap: Option<u32>) -> Charge {
    Charge { counter: counter.to_owned(), calls: 1, resets_at: WINDOW, cap }
}

pub(super) fn count(charge: &Charge) -> Write<'_> {
    Write { charges: std::slice::from_ref(charge), ..Write::default() }
}

pub(super) fn attest<'a>(tenant: Option<&'a str>, entries: &'a [String]) -> Write<'a> {
    Write { evidence: Some(Append { tenant, entries }), ..Write::default() }
}
