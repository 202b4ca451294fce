//! A handle on a fresh store with a clock that the test moves, and results as text.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use permdock_approvals::store::Store;
use permdock_approvals::{
    Builder, Clearance, MemoryStore, PermDock, Refusal, Request, RequestError, SqliteStore,
    Timestamp,
};
use tempfile::TempDir;

use crate::requests::policy::{All, REFUND, Subject, alice, bill, finance, refund};

pub const MINUTE: i64 = 60_000;
const START: i64 = 1_800_000_000_000;

pub struct World {
    permdock: PermDock<All>,
    pub store: Arc<dyn Store>,
    backend: Backend,
    clock: Arc<AtomicI64>,
}

enum Backend {
    Memory(MemoryStore),
    Sqlite(TempDir),
}

pub fn url(folder: &TempDir) -> String {
    format!("sqlite://{}", folder.path().join("approvals.db").display())
}

/// The deadline is long, so that a busy machine fails no test.
fn builder(clock: &Arc<AtomicI64>) -> Builder<All> {
    let clock = Arc::clone(clock);
    PermDock::builder()
        .deadline(Duration::from_secs(60))
        .clock(move || Timestamp::from_millisecond(clock.load(Ordering::SeqCst)).unwrap())
}

impl World {
    pub fn in_memory() -> Self {
        let store = MemoryStore::new();
        Self::new(store.clone(), Backend::Memory(store))
    }

    pub async fn on_sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self::new(SqliteStore::open(&url(&folder)).await.unwrap(), Backend::Sqlite(folder))
    }

    fn new(store: impl Store + Clone, backend: Backend) -> Self {
        let clock = Arc::new(AtomicI64::new(START));
        let permdock = builder(&clock).store(store.clone()).build().unwrap();
        Self { permdock, store: Arc::new(store), backend, clock }
    }

    /// The same clock, and no store yet.
    pub fn builder(&self) -> Builder<All> {
        builder(&self.clock)
    }

    /// Another instance of the app: the same requests, through connections of its own.
    pub async fn instance(&self) -> Builder<All> {
        match &self.backend {
            Backend::Memory(store) => self.builder().store(store.clone()),
            Backend::Sqlite(folder) => {
                self.builder().store(SqliteStore::open(&url(folder)).await.unwrap())
            }
        }
    }

    pub fn advance(&self, milliseconds: i64) {
        self.clock.fetch_add(milliseconds, Ordering::SeqCst);
    }

    /// Alice asks to release the bill.
    pub async fn release(&self) -> Request {
        asked(self.enforce(&alice(), bill::Release, &bill()).await)
    }

    pub async fn sign(&self, approver: &Subject, request: &Request) -> String {
        answer(self.approve(approver, request.id, None).await)
    }
}

impl Deref for World {
    type Target = PermDock<All>;

    fn deref(&self) -> &PermDock<All> {
        &self.permdock
    }
}

/// Alice asks for the refund, and Bob approves it.
pub async fn approved_refund(permdock: &PermDock<All>) -> Request {
    let request = asked(permdock.enforce(&alice(), refund::Create, &REFUND).await);
    permdock.approve(&finance("bob"), request.id, None).await.unwrap()
}

pub async fn resume_refund(permdock: &PermDock<All>, request: &Request) -> String {
    outcome(permdock.resume(&alice(), refund::Create, &REFUND, request.token).await)
}

#[track_caller]
pub fn asked(result: Result<Clearance, Refusal>) -> Request {
    match result {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request: {other:?}"),
    }
}

pub fn outcome(result: Result<Clearance, Refusal>) -> String {
    match result {
        Ok(_) => "runs".to_owned(),
        Err(Refusal::Denied(denied)) => {
            denied.denials.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        }
        Err(Refusal::ApprovalRequired(request)) => format!("waits, {}", request.status),
        Err(Refusal::TooManyPending) => "too many".to_owned(),
        Err(Refusal::Unavailable(_)) => "unavailable".to_owned(),
        Err(other) => panic!("{other:?}"),
    }
}

pub fn answer(result: Result<Request, RequestError>) -> String {
    match result {
        Ok(request) => request.status.to_string(),
        Err(RequestError::Anonymous) => "anonymous".to_owned(),
        Err(RequestError::NotFound) => "not found".to_owned(),
        Err(RequestError::Ineligible(reason)) => reason.as_str().to_owned(),
        Err(RequestError::Repeated) => "repeated".to_owned(),
        Err(RequestError::Ended(status)) => format!("already {status}"),
        Err(RequestError::Invalid { name, .. }) => format!("invalid {name}"),
        Err(RequestError::Unavailable(_)) => "unavailable".to_owned(),
        Err(other) => panic!("{other:?}"),
    }
}
