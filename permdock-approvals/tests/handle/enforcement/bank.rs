//! A handle on either store, its users and rows, and ways to read its answers.

use std::ops::Deref;
use std::time::Duration;

use permdock_approvals::{
    Builder, Clearance, MemoryStore, PermDock, Refusal, Request, SqliteStore,
};
use permdock_core::Reason;
use permdock_tests::Clock;
use tempfile::TempDir;

use crate::enforcement::policy::{Account, All, Role, Subject, Transfer, User};

pub type Enforced = Result<Clearance, Refusal>;

/// It dereferences to its handle.
pub struct Bank {
    permdock: PermDock<All>,
    pub clock: Clock,
    storage: Storage,
}

enum Storage {
    Memory(MemoryStore),
    Disk(TempDir),
}

impl Bank {
    pub fn in_memory() -> Self {
        let (clock, store) = (Clock::default(), MemoryStore::new());
        let permdock = builder(&clock).store(store.clone()).build().unwrap();
        Self { permdock, clock, storage: Storage::Memory(store) }
    }

    pub async fn on_disk() -> Self {
        let (clock, folder) = (Clock::default(), TempDir::new().unwrap());
        let permdock = builder(&clock).store(open(&folder).await).build().unwrap();
        Self { permdock, clock, storage: Storage::Disk(folder) }
    }

    /// A second handle on the same data. On disk, it has a store of its own.
    pub async fn another(
        &self,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> PermDock<All> {
        let builder = match &self.storage {
            Storage::Memory(store) => builder(&self.clock).store(store.clone()),
            Storage::Disk(folder) => builder(&self.clock).store(open(folder).await),
        };
        settings(builder).build().unwrap()
    }

    /// Has a manager sign the request that a call opened.
    pub async fn approved(&self, enforced: Enforced) -> Request {
        self.approve(&manager(), asked(enforced).id, None).await.unwrap()
    }
}

fn builder(clock: &Clock) -> Builder<All> {
    // Generous, so that a busy machine is not mistaken for an outage.
    PermDock::builder().clock(clock.reader()).deadline(Duration::from_secs(50))
}

async fn open(folder: &TempDir) -> SqliteStore {
    SqliteStore::open(&format!("sqlite://{}", folder.path().join("bank.db").display()))
        .await
        .unwrap()
}

impl Deref for Bank {
    type Target = PermDock<All>;

    fn deref(&self) -> &PermDock<All> {
        &self.permdock
    }
}

pub fn person(id: &str, org: &str, roles: &[&str]) -> Subject {
    let roles = roles.iter().map(ToString::to_string).collect();
    Subject::new(User { id: id.into(), org: org.into(), roles, staff: Vec::new() }).human()
}

pub fn teller() -> Subject {
    person("tess", "acme", &["teller"])
}

pub fn senior() -> Subject {
    person("sena", "acme", &["senior"])
}

pub fn manager() -> Subject {
    person("max", "acme", &["manager"])
}

/// A member of the support staff, whose active tenant is `org`.
pub fn staff(org: &str) -> Subject {
    Subject::new(User {
        id: "sam".into(),
        org: org.into(),
        roles: Vec::new(),
        staff: vec![Role::Support],
    })
    .human()
}

pub fn account() -> Account {
    Account { id: "a1".into(), org: "acme", owner: "Private Owner", sealed: false }
}

pub fn sealed() -> Account {
    Account { sealed: true, ..account() }
}

pub fn transfer(amount: u64) -> Transfer {
    Transfer { amount, memo: "private memo" }
}

#[track_caller]
pub fn asked(enforced: Enforced) -> Request {
    match enforced {
        Err(Refusal::ApprovalRequired(request)) => *request,
        other => panic!("expected a request, got {other:?}"),
    }
}

#[track_caller]
pub fn denied(enforced: Enforced, reason: Reason) {
    assert!(
        matches!(&enforced, Err(Refusal::Denied(denied)) if denied.has(reason)),
        "expected {reason}, got {enforced:?}"
    );
}

#[track_caller]
pub fn remaining(enforced: Enforced) -> Option<u64> {
    enforced.unwrap().quota().map(|quota| quota.remaining)
}

#[track_caller]
pub fn owed(enforced: Enforced) -> Vec<&'static str> {
    enforced.unwrap().obligations().iter().map(|obligation| obligation.name()).collect()
}
