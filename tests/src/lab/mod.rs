//! A small app for what the payouts examples do not cover. A test can change its users and rows,
//! break its dependencies, and count what ran.
//!
//! To give both frameworks a route, add it to `routes.rs`.

pub mod on_actix;
pub mod on_axum;
mod policy;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use actix_web::web::{Data, ServiceConfig};
use permdock_approvals::{BoxError, Builder, Load, PermDock};
use permdock_core::Actor;

pub use self::policy::{All, Comment, Doc, Order, Role, Subject, User, comment, doc, job};
use crate::{Clock, FaultyStore, Framework, Server, Switch};

/// The app's state. Clones share everything.
///
/// At acme, alice is a clerk, bob is finance and victor a viewer; gina is a clerk at globex.
/// `reader-agent` acts for alice with the scope `job:list`, and `idle-agent` with none. The docs
/// are `1` and `2` at acme, `open` at acme and public, and `foreign` at globex.
#[derive(Clone)]
pub struct Lab {
    pub permdock: PermDock<All>,
    pub clock: Clock,
    pub store: FaultyStore,
    pub authentication: Switch,
    pub loader: Switch,
    data: Arc<Tables>,
}

#[derive(Default)]
struct Tables {
    users: Mutex<HashMap<String, User>>,
    docs: Mutex<HashMap<String, Doc>>,
    runs: AtomicUsize,
    loads: AtomicUsize,
}

impl Lab {
    pub fn new(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let (clock, store) = (Clock::default(), FaultyStore::default());
        let builder = PermDock::builder().clock(clock.reader()).store(store.clone());
        let lab = Self {
            permdock: settings(builder).build().unwrap(),
            clock,
            store,
            authentication: Switch::default(),
            loader: Switch::default(),
            data: Arc::default(),
        };
        lab.set_user("alice", "acme", &[Role::Clerk]);
        lab.set_user("bob", "acme", &[Role::Finance]);
        lab.set_user("victor", "acme", &[Role::Viewer]);
        lab.set_user("gina", "globex", &[Role::Clerk]);
        for (id, org) in [("1", "acme"), ("2", "acme"), ("open", "acme"), ("foreign", "globex")] {
            lab.set_doc(id, org, 10);
        }
        lab
    }

    /// A lab with default settings, and a server of its routes.
    pub fn start(framework: Framework) -> (Self, Server) {
        Self::start_with(framework, |builder| builder)
    }

    pub fn start_with(
        framework: Framework,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> (Self, Server) {
        let lab = Self::new(settings);
        let server = framework.serve(lab.axum(), lab.actix());
        (lab, server)
    }

    /// The lab's routes, for a test that adds its own.
    pub fn axum(&self) -> axum::Router {
        on_axum::routes().with_state(self.clone()).unwrap()
    }

    /// The same for actix-web. It also installs the lab.
    pub fn actix(&self) -> impl Fn(&mut ServiceConfig) + Clone + Send + use<> {
        let routes = on_actix::routes().with_state(Data::new(self.clone())).unwrap();
        move |config| routes.config()(config)
    }

    pub fn set_user(&self, id: &str, org: &str, roles: &[Role]) {
        let user = User { id: id.to_owned(), org: org.to_owned(), roles: roles.to_vec() };
        self.data.users.lock().unwrap().insert(id.to_owned(), user);
    }

    pub fn set_doc(&self, id: &str, org: &str, price: u64) {
        let doc = Doc { id: id.to_owned(), org: org.to_owned(), price, public: id == "open" };
        self.data.docs.lock().unwrap().insert(id.to_owned(), doc);
    }

    pub fn doc(&self, id: &str) -> Option<Doc> {
        self.data.docs.lock().unwrap().get(id).cloned()
    }

    pub fn user(&self, name: &str) -> Subject {
        let user = |id| self.data.users.lock().unwrap().get(id).cloned().map(Subject::new);
        let agent = || user("alice").map(|alice| alice.with_actor(Actor::agent(name)));
        let subject = match name {
            "reader-agent" => agent().map(|agent| agent.with_scopes(["job:list"])),
            "idle-agent" => agent(),
            _ => user(name).map(Subject::human),
        };
        subject.unwrap_or_else(Subject::anonymous)
    }

    /// Counts a handler's run, and passes its answer on.
    pub fn ran<T>(&self, answer: T) -> T {
        self.data.runs.fetch_add(1, SeqCst);
        answer
    }

    pub fn runs(&self) -> usize {
        self.data.runs.load(SeqCst)
    }

    pub fn loads(&self) -> usize {
        self.data.loads.load(SeqCst)
    }

    async fn authenticate(&self, header: Option<&[u8]>) -> Result<Subject, BoxError> {
        self.authentication.pass().await?;
        let name = header.and_then(|header| header.strip_prefix(b"Bearer ")).unwrap_or_default();
        Ok(self.user(&String::from_utf8_lossy(name)))
    }
}

impl Load<Lab> for Doc {
    type Id = String;

    async fn load(lab: &Lab, id: String) -> Result<Option<Self>, BoxError> {
        lab.data.loads.fetch_add(1, SeqCst);
        // Quotes the id, as a database's error might.
        lab.loader.pass().await.map_err(|cause| format!("{cause} while reading {id}"))?;
        Ok(lab.doc(&id))
    }
}

impl Load<Lab> for Comment {
    type Id = u64;

    async fn load(lab: &Lab, id: u64) -> Result<Option<Self>, BoxError> {
        lab.data.loads.fetch_add(1, SeqCst);
        Ok(Some(Self { id }))
    }
}
