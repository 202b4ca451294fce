//! An app in which a test can stop a call at each step, and change its row there.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use permdock_approvals::{BoxError, Builder, Load, PermDock, RequestId, SqliteStore};
use permdock_core::prelude::*;
use permdock_tests::{Ask, Clock, FaultyStore, Framework, Server, Switch};
use serde::{Deserialize, Serialize};
use sqlx::{Sqlite, SqlitePool, Transaction};
use tempfile::TempDir;
use tokio::sync::watch;

use super::{on_actix, on_axum};

pub struct User {
    id: String,
    org: &'static str,
    roles: Vec<Role>,
}

#[derive(Clone)]
pub struct Parcel {
    id: u32,
    org: &'static str,
    pub owner: &'static str,
    pub value: u64,
    pub revision: u32,
    pub locked: bool,
    asked: Arc<[AtomicUsize; 6]>,
}

impl Parcel {
    /// Counts the runs of the condition with this number, and passes its answer on.
    fn counted(&self, condition: usize, answer: bool) -> bool {
        self.asked[condition].fetch_add(1, SeqCst);
        answer
    }

    /// True the first time, and false ever after.
    fn once(&self) -> bool {
        self.asked[0].fetch_add(1, SeqCst) == 0
    }
}

#[derive(Serialize, Deserialize)]
pub struct Label {
    pub text: String,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Clerk, Finance, Admin],

    parcel: Parcel {
        id: id,
        tenant: org,
        version: revision,
        actions: [Relabel(Label), Note, Ship, Weigh, Trace(Label), Rush, Open],
    },
    access { collection: [#[activates(Admin, "1h")] Elevate, Sweep] },
}

#[policy]
fn depot() {
    allow([parcel::Relabel, parcel::Note])
        .to(Role::Clerk)
        .when(|parcel, user| parcel.owner == user.id);
    ask(parcel::Note).when(|parcel, _| parcel.value > 1_000).approval(by(Role::Finance));
    allow(parcel::Ship).to(Role::Clerk).approval(by(Role::Finance).stale_on(ResourceChange));
    allow(parcel::Weigh)
        .to(Role::Clerk)
        .when(|parcel, user| parcel.owner == user.id)
        .limit(quota(1, "1d"));

    allow(parcel::Trace)
        .to(Role::Clerk)
        .when(|parcel, user| parcel.counted(1, parcel.owner == user.id))
        .limit(quota(100, "1d"))
        .obligations(["log"]);
    ask(parcel::Trace)
        .when(|parcel, _, label| parcel.counted(2, label.text != "small"))
        .approval(by(Role::Finance))
        .named("large");
    allow(parcel::Trace)
        .to(Role::Clerk)
        .when(|parcel, _, label| parcel.counted(3, label.text == "urgent"))
        .waives(["large"]);
    deny([parcel::Trace]).when(|parcel, _| parcel.counted(4, parcel.locked));

    allow(parcel::Rush)
        .to(Role::Clerk)
        .when(|parcel, _| parcel.once())
        .limit(quota(5, "1d"))
        .obligations(["log"]);

    break_glass(parcel::Open).to(Role::Clerk).purposes(["leak"]);
    allow(access::Sweep).to(Role::Clerk).valid_until("2100-01-01T00:00:00Z");
    allow(access::Elevate).to(Role::Clerk);
}

/// A handler that has started: the request that it spent, and the revision that it was handed.
pub type Run = (Option<RequestId>, u32);

/// What the server has done so far.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub loads: usize,
    /// How often a body that a test holds back was found missing.
    pub stalls: usize,
    /// Calls that the server has answered or dropped.
    pub ended: usize,
    pub started: Vec<Run>,
    pub finished: usize,
    /// Handlers that were dropped between their start and their end.
    pub cut_short: usize,
}

/// The app's state. Clones share everything. alice and erin are clerks, bob is finance, and parcel 1
/// is alice's.
#[derive(Clone)]
pub struct Depot {
    pub permdock: PermDock<All>,
    pub clock: Clock,
    pub store: FaultyStore<SqliteStore>,
    pub pool: SqlitePool,
    /// Left by a handler for someone else to commit, as a layer around it might.
    pub open_transaction: Arc<Mutex<Option<Transaction<'static, Sqlite>>>>,
    pub loader: Switch,
    /// In the middle of every handler.
    pub work: Switch,
    pub seen: watch::Sender<Seen>,
    parcel: Arc<Mutex<Parcel>>,
    _folder: Arc<TempDir>,
}

/// A depot with its server, which it dereferences to.
pub struct Running {
    pub depot: Depot,
    server: Server,
}

impl Deref for Running {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Running {
    pub async fn start(framework: Framework) -> Self {
        Self::start_with(framework, |builder| builder).await
    }

    pub async fn start_with(
        framework: Framework,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> Self {
        let depot = Depot::new(settings).await;
        let server = framework.serve(on_axum::app(&depot), on_actix::app(&depot));
        Self { depot, server }
    }

    /// Has alice's call with this body approved.
    pub async fn approved(&self, path: &str, body: &str) -> Ask {
        self.server.approved(self.post(path).by("alice").json(body), &["bob"]).await
    }

    pub async fn is_spent(&self, ask: &Ask) -> bool {
        self.request(ask).by("alice").await.expect(200).json.get("consumedAt").is_some()
    }
}

impl Depot {
    pub async fn new(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite://{}?mode=rwc", folder.path().join("depot.db").display());
        let (inner, clock) = (SqliteStore::open(&url).await.unwrap(), Clock::default());
        let store = FaultyStore { inner, reads: Switch::default(), writes: Switch::default() };
        let builder = PermDock::builder().store(store.clone()).clock(clock.reader());
        let parcel = Parcel {
            id: 1,
            org: "acme",
            owner: "alice",
            value: 10,
            revision: 1,
            locked: false,
            asked: Arc::default(),
        };
        Self {
            // Generous, so that a busy machine is not mistaken for an outage.
            permdock: settings(builder.deadline(Duration::from_secs(50))).build().unwrap(),
            clock,
            store,
            pool: SqlitePool::connect(&url).await.unwrap(),
            open_transaction: Arc::default(),
            loader: Switch::default(),
            work: Switch::default(),
            seen: watch::Sender::default(),
            parcel: Arc::new(Mutex::new(parcel)),
            _folder: Arc::new(folder),
        }
    }

    pub fn parcel(&self) -> Parcel {
        self.parcel.lock().unwrap().clone()
    }

    pub fn change(&self, change: impl FnOnce(&mut Parcel)) {
        let mut parcel = self.parcel.lock().unwrap();
        change(&mut parcel);
        parcel.revision += 1;
    }

    /// How often each counted condition has run since this was last asked.
    pub fn condition_runs(&self) -> Vec<usize> {
        self.parcel().asked.iter().map(|count| count.swap(0, SeqCst)).collect()
    }

    pub fn seen(&self) -> Seen {
        self.seen.borrow().clone()
    }

    pub async fn until(&self, holds: impl FnMut(&Seen) -> bool) {
        self.seen.subscribe().wait_for(holds).await.unwrap();
    }

    /// Counts with `note` if it is dropped before it is disarmed.
    pub fn on_drop(&self, note: Note) -> OnDrop {
        OnDrop(Some((self.seen.clone(), note)))
    }

    /// The body of every handler. Answers with the revision that it was handed.
    pub async fn work(&self, request: Option<RequestId>, parcel: &Parcel) -> String {
        let cut_short = self.on_drop(|seen| seen.cut_short += 1);
        self.seen.send_modify(|seen| seen.started.push((request, parcel.revision)));
        self.work.pass().await.unwrap();
        cut_short.disarm();
        self.seen.send_modify(|seen| seen.finished += 1);
        parcel.revision.to_string()
    }

    pub fn caller(authorization: Option<&[u8]>, emergency: Option<&[u8]>) -> Subject {
        let name = str::from_utf8(authorization.unwrap_or_default())
            .unwrap()
            .trim_start_matches("Bearer ");
        let role = if name == "bob" { Role::Finance } else { Role::Clerk };
        let subject =
            Subject::new(User { id: name.to_owned(), org: "acme", roles: vec![role] }).human();
        match emergency {
            Some(reason) => subject.break_glass("leak", str::from_utf8(reason).unwrap()),
            None => subject,
        }
    }
}

type Note = fn(&mut Seen);

pub struct OnDrop(Option<(watch::Sender<Seen>, Note)>);

impl OnDrop {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(|(seen, note)| seen.send_modify(note));
    }
}

impl Load<Depot> for Parcel {
    type Id = u32;

    async fn load(depot: &Depot, id: u32) -> Result<Option<Self>, BoxError> {
        depot.seen.send_modify(|seen| seen.loads += 1);
        depot.loader.pass().await?;
        Ok(Some(depot.parcel()).filter(|parcel| parcel.id == id))
    }
}
