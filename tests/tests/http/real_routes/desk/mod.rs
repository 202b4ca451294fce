//! An app whose one set of routes is compiled against each adapter.

pub mod on_actix;
pub mod on_axum;
mod policy;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use permdock_approvals::relations::{Holder, MemoryRelations};
use permdock_approvals::{
    BoxError, Builder, InTenant, Load, LoadMany, MemoryStore, Params, PermDock,
};
use permdock_tests::{Clock, Framework, Server, Switch};
use serde::Deserialize;

pub use self::policy::*;

#[derive(Clone)]
pub struct Desk {
    pub permdock: PermDock<All>,
    pub accounts: Arc<Mutex<Vec<Account>>>,
    pub loader: Switch,
    queries: Arc<AtomicUsize>,
    runs: Arc<AtomicUsize>,
}

impl Desk {
    pub fn new(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let keepers = MemoryRelations::new();
        for (id, keeper) in [(1, "kim"), (2, "kim"), (3, "lee"), (1, "max")] {
            keepers.relate(account::Keeper, id, Holder::id(keeper));
        }
        let accounts = [
            (1, "ann", 500),
            (2, "ann", 40),
            (3, "ann", 7),
            (4, "max", 0),
            (5, "ann", -1),
            (6, "ann", 0),
            (9, "gus", 0),
        ];
        let accounts = accounts.map(|(id, opener, balance)| Account {
            id,
            org: org_of(opener),
            opened_by: opener.to_owned(),
            balance,
            revision: 1,
        });
        let builder = PermDock::builder().store(MemoryStore::new()).relations(keepers);
        Self {
            permdock: settings(builder.clock(Clock::default().reader())).build().unwrap(),
            accounts: Arc::new(Mutex::new(accounts.into())),
            loader: Switch::default(),
            queries: Arc::default(),
            runs: Arc::default(),
        }
    }

    pub fn start(framework: Framework) -> (Self, Server) {
        Self::start_with(framework, |builder| builder)
    }

    pub fn start_with(
        framework: Framework,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> (Self, Server) {
        let desk = Self::new(settings);
        let axum = on_axum::routes().with_state(desk.clone()).unwrap();
        let actix = on_actix::routes().with_state(actix_web::web::Data::new(desk.clone())).unwrap();
        (desk, framework.serve(axum, move |config| actix.config()(config)))
    }

    /// Counts a handler's run, and passes its answer on.
    fn ran(&self, answer: String) -> String {
        self.runs.fetch_add(1, SeqCst);
        answer
    }

    pub fn runs(&self) -> usize {
        self.runs.load(SeqCst)
    }

    pub fn queries(&self) -> usize {
        self.queries.load(SeqCst)
    }

    pub fn account(&self, id: u32) -> Account {
        self.accounts.lock().unwrap().iter().find(|account| account.id == id).unwrap().clone()
    }
}

fn org_of(person: &str) -> String {
    if person == "gus" { "globex" } else { "acme" }.to_owned()
}

fn subject(header: Option<&[u8]>) -> Subject {
    let Some(name) = header.and_then(|it| str::from_utf8(it).ok()?.split(' ').nth(1)) else {
        return Subject::anonymous();
    };
    let role = match name {
        "ann" | "gus" => Role::Clerk,
        "fay" => Role::Finance,
        _ => Role::Viewer,
    };
    Subject::new(User { id: name.to_owned(), org: org_of(name), role }).human()
}

impl Load<Desk> for Account {
    type Id = u32;

    async fn load(desk: &Desk, id: u32) -> Result<Option<Self>, BoxError> {
        Ok(Self::load_many(desk, vec![id]).await?.pop())
    }
}

impl LoadMany<Desk> for Account {
    async fn load_many(desk: &Desk, ids: Vec<u32>) -> Result<Vec<Self>, BoxError> {
        desk.loader.pass().await?;
        let mut accounts = desk.accounts.lock().unwrap().clone();
        accounts.retain(|account| ids.contains(&account.id));
        // A database promises no order.
        if desk.queries.fetch_add(1, SeqCst).is_multiple_of(2) {
            accounts.reverse();
        }
        Ok(accounts)
    }
}

#[derive(Deserialize)]
pub struct TicketKey {
    project: String,
    number: u32,
}

impl Load<Desk> for Ticket {
    type Id = InTenant<Params<TicketKey>>;

    async fn load(
        _: &Desk,
        InTenant { tenant, id: Params(key) }: Self::Id,
    ) -> Result<Option<Self>, BoxError> {
        Ok((key.number < 10).then_some(Self {
            org: tenant,
            project: key.project,
            number: key.number,
        }))
    }
}
