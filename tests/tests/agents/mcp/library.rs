//! A server with every kind of tool and rule, whose dependencies a test can steer.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use axum::http::request::Parts;
use permdock_agents::mcp::{Builder, PermDockServer, Permit, Protected};
use permdock_approvals::{BoxError, Load, MemoryStore, PermDock};
use permdock_core::prelude::*;
use permdock_tests::{FaultyStore, Server, Switch};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::service::RequestContext;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{RoleServer, tool, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::mcp::client::{Client, Host};

pub struct User {
    id: String,
    org: String,
    roles: Vec<Role>,
}

pub struct Book {
    id: u32,
    org: String,
    team: String,
    borrower: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    title: Option<String>,
    binding: Option<Binding>,
    #[serde(rename = "org")]
    library: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Binding {
    Cloth,
    Paper,
}

type Labels = BTreeMap<String, String>;

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    roles: [Reader, Keeper: Reader, Head, Suspended],

    #[hidden]
    book: Book {
        id: id,
        tenant: org,
        team: team,
        actions: [Read, Change(Edit), Renew],
        relations: [Borrower = row.borrower],
    },
    shelf { collection: [Purge, Search(String), Label(Labels)] },
}

#[policy]
fn library() {
    allow(book::Read).to(Role::Reader);
    allow(book::Change).to(Role::Keeper).fields([title, library]);
    allow(book::Renew).to(relation(book::Borrower));
    allow(shelf::Search).to(Role::Reader).limit(quota(1, "1d"));
    allow(shelf::Purge).to(Role::Keeper).approval(by(Role::Head));
    allow(shelf::Label).to(Role::Keeper);
    deny(shelf::Label).when(|labels, _| labels.values().any(|label| label == "rare"));
    deny(shelf::Purge).to(Role::Suspended);
}

fn user(id: &str, roles: &[Role]) -> Subject {
    Subject::new(User { id: id.to_owned(), org: "city".to_owned(), roles: roles.to_vec() }).human()
}

#[derive(Clone)]
pub struct Desk {
    permdock: PermDock<All>,
    pub store: FaultyStore,
    pub loader: Switch,
    pub sign_in: Switch,
    sign_ins: Arc<watch::Sender<usize>>,
    suspended: Arc<AtomicBool>,
    runs: Arc<AtomicUsize>,
}

impl PermDockServer for Desk {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, context: &RequestContext<RoleServer>) -> Result<Subject, BoxError> {
        self.sign_in.pass().await?;
        let name = match context.extensions.get::<Parts>() {
            Some(request) => request.headers["authorization"].to_str()?,
            None => "ann",
        };
        let subject = match name.trim_start_matches("Bearer ") {
            "ann" if self.suspended.load(SeqCst) => user("ann", &[Role::Keeper, Role::Suspended]),
            "ann" => user("ann", &[Role::Keeper]),
            "rob" => user("rob", &[Role::Reader]),
            "bea" => user("bea", &[]),
            "tom" => user("tom", &[])
                .with_memberships([Membership::of("city").team("maps").roles([Role::Reader])]),
            "ann-agent" => user("ann", &[Role::Keeper])
                .with_actor(Actor::agent("ann-agent"))
                .with_scopes(["book:read"]),
            _ => Subject::anonymous(),
        };
        self.sign_ins.send_modify(|count| *count += 1);
        Ok(subject)
    }
}

impl Load<Desk> for Book {
    type Id = u32;

    async fn load(desk: &Desk, id: u32) -> Result<Option<Self>, BoxError> {
        desk.loader.pass().await?;
        let org = [(1, "city"), (2, "county")].into_iter().find(|book| book.0 == id);
        Ok(org.map(|(id, org)| Self {
            id,
            org: org.to_owned(),
            team: "maps".to_owned(),
            borrower: "bea".to_owned(),
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    why: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Shelf {
    shelf: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ById {
    id: u32,
}

#[tool_router(server_handler, vis = "pub")]
impl Desk {
    #[tool]
    pub fn read(&self, book: Permit<book::Read>) -> String {
        format!("book {}", book.id)
    }

    #[tool]
    async fn edit(&self, book: Permit<book::Change>, Parameters(own): Parameters<Why>) -> String {
        format!("book {} is {:?}: {}", book.id, book.input().title, own.why)
    }

    #[tool]
    async fn renew(&self, Parameters(book): Parameters<ById>) -> String {
        format!("renewed {}", book.id)
    }

    #[tool]
    async fn search(&self, permit: Permit<shelf::Search>) -> String {
        format!("found {}", permit.input())
    }

    #[tool]
    async fn purge(&self, permit: Permit<shelf::Purge>, own: Parameters<Shelf>) -> String {
        self.runs.fetch_add(1, SeqCst);
        format!("purged {}, {}", own.0.shelf, permit.request_id().map_or("unasked", |_| "approved"))
    }

    #[tool]
    async fn burn(&self, Parameters(own): Parameters<Shelf>) -> String {
        self.runs.fetch_add(1, SeqCst);
        format!("burnt {}", own.shelf)
    }

    #[tool]
    fn label(&self, Parameters(own): Parameters<Shelf>) -> String {
        format!("labelled {}", own.shelf)
    }

    #[tool]
    fn hours(&self) -> String {
        "9 to 5".to_owned()
    }
}

impl Desk {
    pub fn new(deadline: Duration) -> Self {
        let store = FaultyStore::<MemoryStore>::default();
        let builder = PermDock::builder().store(store.clone()).deadline(deadline).body_limit(1000);
        Self {
            permdock: builder.inbox_url("https://library.example/approvals").build().unwrap(),
            store,
            loader: Switch::default(),
            sign_in: Switch::default(),
            sign_ins: Arc::default(),
            suspended: Arc::default(),
            runs: Arc::default(),
        }
    }

    /// Declares every tool but `read`.
    pub fn all_but_read(&self) -> Builder<Self> {
        Protected::builder(self.clone(), Self::tool_router())
            .protect("edit", Self::edit)
            .require("renew", book::Renew)
            .protect("search", Self::search)
            .protect("purge", Self::purge)
            .require("burn", shelf::Purge)
            .require("label", shelf::Label)
            .public("hours")
            .longest_wait(Duration::from_secs(600))
    }

    pub fn protected(&self) -> Protected<Self> {
        self.all_but_read().protect("read", Self::read).build().unwrap()
    }
}

/// A desk behind a socket, with rmcp's default settings.
pub struct Library {
    pub server: Server,
    pub desk: Desk,
}

impl Library {
    pub fn start() -> Self {
        Self::of(Desk::new(Duration::from_secs(50)))
    }

    pub fn of(desk: Desk) -> Self {
        let (tools, sessions) = (desk.protected(), Arc::new(LocalSessionManager::default()));
        let service =
            StreamableHttpService::new(move || Ok(tools.clone()), sessions, Default::default());
        Self { server: Server::axum(axum::Router::new().route_service("/mcp", service)), desk }
    }

    pub async fn client(&self, user: &str) -> Client {
        Host::plain().connect(&self.server, user).await
    }

    pub async fn approve(&self, id: &str) {
        let head = user("hal", &[Role::Head]);
        self.desk.permdock.approve(&head, id.parse().unwrap(), None).await.unwrap();
    }

    pub async fn cancel(&self, id: &str) {
        self.desk
            .permdock
            .cancel(&user("ann", &[Role::Keeper]), id.parse().unwrap())
            .await
            .unwrap();
    }

    /// The only call signs in to ask, to retry, and then to wait.
    pub async fn until_held(&self) {
        self.desk.sign_ins.subscribe().wait_for(|&count| count >= 3).await.unwrap();
    }

    pub fn suspend(&self) {
        self.desk.suspended.store(true, SeqCst);
    }

    pub fn runs(&self) -> usize {
        self.desk.runs.load(SeqCst)
    }
}
