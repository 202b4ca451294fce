//! An app with memberships, relations, plans, quotas and elevated access.
//!
//! To give both frameworks a route, add it to `routes.rs`.

mod on_actix;
mod on_axum;
mod policy;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use permdock_approvals::{BoxError, Builder, Load, PermDock};
use permdock_core::Membership;

pub use self::on_axum::manifest;
pub use self::policy::{
    All, Change, Page, Plan, Role, Secret, Subject, User, account, page, secret,
};
use crate::{Clock, FaultyRelations, FaultyStore, Framework, Server};

/// The app's state. Clones share everything.
///
/// Any bearer token is a person's name, and `X-Tenant` picks their tenant, by default acme. There,
/// vera is a viewer, ed an editor and lea a lead; gus is a lead at globex, and sam is support staff.
/// Page 1 is the design team's at acme, 2 the sales team's, and 3 is at globex. Secret 1 is at acme.
#[derive(Clone)]
pub struct Wiki {
    pub permdock: PermDock<All>,
    pub clock: Clock,
    pub store: FaultyStore,
    pub relations: FaultyRelations,
    accounts: Arc<Mutex<HashMap<String, Account>>>,
    runs: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Account {
    memberships: Vec<Membership>,
    session: Option<Box<dyn Fn(Subject) -> Subject + Send>>,
}

impl Wiki {
    pub fn new(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let (clock, store) = (Clock::default(), FaultyStore::default());
        let relations = FaultyRelations::default();
        let builder = PermDock::builder().clock(clock.reader()).store(store.clone());
        let permdock = settings(builder.relations(relations.clone())).build().unwrap();
        let wiki = Self {
            permdock,
            clock,
            store,
            relations,
            accounts: Arc::default(),
            runs: Arc::default(),
        };
        for (name, role) in [("vera", Role::Viewer), ("ed", Role::Editor), ("lea", Role::Lead)] {
            wiki.join(name, Membership::of("acme").roles([role]));
        }
        wiki.join("gus", Membership::of("globex").roles([Role::Lead]));
        wiki
    }

    /// A wiki with default settings, and a server of its routes.
    pub fn start(framework: Framework) -> (Self, Server) {
        let wiki = Self::new(|builder| builder);
        let server = wiki.serve(framework);
        (wiki, server)
    }

    pub fn serve(&self, framework: Framework) -> Server {
        framework.serve(on_axum::app(self), on_actix::app(self))
    }

    pub fn join(&self, name: &str, membership: Membership) {
        self.accounts
            .lock()
            .unwrap()
            .entry(name.to_owned())
            .or_default()
            .memberships
            .push(membership);
    }

    /// Sets what authentication adds to this person's subject from now on.
    pub fn sign_in(&self, name: &str, session: impl Fn(Subject) -> Subject + Send + 'static) {
        self.accounts.lock().unwrap().entry(name.to_owned()).or_default().session =
            Some(Box::new(session));
    }

    pub fn user(&self, name: &str, org: &str) -> Subject {
        let staff = Vec::from_iter((name == "sam").then_some(Role::Support));
        let user = User { id: name.to_owned(), org: org.to_owned(), staff, plan: Plan::Free };
        let mut accounts = self.accounts.lock().unwrap();
        let account = accounts.entry(name.to_owned()).or_default();
        let subject = Subject::new(user).human().with_memberships(account.memberships.clone());
        match &account.session {
            Some(session) => session(subject),
            None => subject,
        }
    }

    pub fn page(&self, id: u64) -> Option<Page> {
        let (org, team) = match id {
            1 => ("acme", "design"),
            2 => ("acme", "sales"),
            3 => ("globex", "design"),
            _ => return None,
        };
        Some(Page { id, org: org.into(), team: team.into(), title: "Plans".into(), budget: 900 })
    }

    /// Counts a handler's run, and passes its answer on.
    fn ran<T>(&self, answer: T) -> T {
        self.runs.fetch_add(1, SeqCst);
        answer
    }

    pub fn runs(&self) -> usize {
        self.runs.load(SeqCst)
    }

    fn authenticate<'a>(&self, header: impl Fn(&str) -> Option<&'a str>) -> Subject {
        match header("authorization").and_then(|header| header.strip_prefix("Bearer ")) {
            Some(name) => self.user(name, header("x-tenant").unwrap_or("acme")),
            None => Subject::anonymous(),
        }
    }
}

impl Load<Wiki> for Page {
    type Id = u64;

    async fn load(wiki: &Wiki, id: u64) -> Result<Option<Self>, BoxError> {
        Ok(wiki.page(id))
    }
}

impl Load<Wiki> for Secret {
    type Id = u64;

    async fn load(_: &Wiki, id: u64) -> Result<Option<Self>, BoxError> {
        Ok((id == 1).then(|| Self { id, org: "acme".into() }))
    }
}
