//! An app with a decision point.
//!
//! At acme, ann is a clerk, max a manager and `pep` a gateway; gus is a clerk at globex. Order 1 is
//! acme's, 2 is acme's and frozen, and 3 is globex's. Tickets are whatever the caller describes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use actix_web::web::{Data, ServiceConfig};
use permdock_approvals::{BoxError, Builder, Entity, Load, Pdp, PermDock};
use permdock_core::prelude::*;
use permdock_tests::{Call, Clock, FaultyRelations, FaultyStore, Framework, Server, Switch};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub struct User {
    id: String,
    org: String,
    roles: Vec<Role>,
    level: u8,
}

pub struct Order {
    id: u64,
    org: String,
    frozen: bool,
}

pub struct Ticket {
    id: String,
    level: u8,
}

pub struct Note {
    id: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Refund {
    amount: u64,
    /// The rows' tenant field, which the vocabulary does not declare for this input.
    org: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct NewOrder {
    org: String,
}

#[derive(Serialize, Deserialize)]
pub struct NewTicket {
    title: Option<String>,
    #[serde(skip_serializing)]
    #[allow(dead_code, reason = "only its name is checked")]
    urgent: Option<bool>,
}

#[derive(Deserialize)]
pub struct Network {
    #[serde(default)]
    office: bool,
}

define_permissions! {
    principal: User { id: id, tenant: org, roles: roles },
    context: Network,
    roles: [Clerk, Manager, Gateway],

    order: Order {
        id: id,
        tenant: org,
        actions: [
            /// See an order.
            Read,
            Ship,
            Export,
            Refund(Refund),
            Watch,
        ],
        collection: [List, Create(NewOrder { tenant: org })],
        relations: [Watcher],
    },
    ticket: Ticket { id: id, tenant: none, actions: [Read, Close], collection: [Open(NewTicket)] },
    note: Note { id: id, tenant: none, actions: [Read] },
    access { collection: [Evaluate, Peek] },
}

#[policy]
fn shop() {
    allow(access::Evaluate).to(Role::Gateway);
    allow(access::Peek).to(anyone());

    allow([order::Read, order::List, order::Create, order::Refund]).to(Role::Clerk);
    allow(order::Ship).to(Role::Clerk).approval(by(Role::Manager));
    deny(order::Ship).when(|order, _| order.frozen).named("frozen");
    deny(order::Refund).when(|_, _, refund| refund.amount > 100).named("large");
    allow(order::Export).to(Role::Clerk).limit(quota(1, "1h")).obligations([("stamp", 7)]);
    allow(order::Watch).to(relation(order::Watcher));

    allow(ticket::Read).to(Role::Clerk).when(|ticket, user| user.level >= ticket.level);
    allow(ticket::Close).to(Role::Clerk).when(|_, _, _, network| network.office);
    allow(ticket::Open).to(Role::Clerk).fields([title]);
    allow(note::Read).to(Role::Clerk);
}

#[derive(Clone)]
pub struct Shop {
    pub permdock: PermDock<All>,
    pub store: FaultyStore,
    pub relations: FaultyRelations,
    pub authentication: Switch,
    pub directory: Switch,
    pub loader: Switch,
    lookups: Arc<AtomicUsize>,
}

#[derive(Deserialize)]
struct Level {
    #[serde(default)]
    level: u8,
}

pub type ShopPdp = Pdp<All, Shop>;

impl Shop {
    pub fn new(settings: impl FnOnce(Builder<All>) -> Builder<All>) -> Self {
        let (store, relations) = (FaultyStore::default(), FaultyRelations::default());
        let builder = PermDock::builder().clock(Clock::default().reader());
        let builder = builder.store(store.clone()).relations(relations.clone());
        Self {
            permdock: settings(builder).build().unwrap(),
            store,
            relations,
            authentication: Switch::default(),
            directory: Switch::default(),
            loader: Switch::default(),
            lookups: Arc::default(),
        }
    }

    pub fn start(framework: Framework) -> (Self, Server) {
        let shop = Self::new(|builder| builder);
        let server = shop.serve(framework, Self::pdp);
        (shop, server)
    }

    pub fn pdp(&self) -> ShopPdp {
        self.complete(Pdp::new("https://pdp.example", access::Evaluate, self.clone()))
    }

    /// It leaves out notes, and the input of `order.create`.
    pub fn complete(&self, pdp: ShopPdp) -> ShopPdp {
        pdp.subject("user", |shop: Shop, who: Entity<Level, Network>| async move {
            shop.lookups.fetch_add(1, SeqCst);
            shop.directory.pass().await?;
            Ok(user(&who.id, who.properties.level).map(|user| user.with_context(who.context)))
        })
        .resource(ticket::All, |_, ticket: Entity<Level>| async move {
            Ok(Some(Ticket { id: ticket.id, level: ticket.properties.level }))
        })
        .load(order::All)
        .input(order::Refund)
        .input(ticket::Open)
    }

    pub fn serve(&self, framework: Framework, pdp: impl Fn(&Self) -> ShopPdp) -> Server {
        let axum = permdock_axum::authzen_routes(pdp(self)).unwrap();
        let actix = permdock_actix::authzen_routes(pdp(self)).unwrap();
        let actix = actix.with_state(Data::new(self.clone())).unwrap();
        framework
            .serve(axum.with_state(self.clone()).unwrap(), move |config: &mut ServiceConfig| {
                actix.config()(config)
            })
    }

    pub fn lookups(&self) -> usize {
        self.lookups.load(SeqCst)
    }

    async fn authenticate(&self, header: Option<&[u8]>) -> Result<Subject, BoxError> {
        self.authentication.pass().await?;
        let name = header.and_then(|header| header.strip_prefix(b"Bearer ")).unwrap_or_default();
        Ok(user(&String::from_utf8_lossy(name), 0).unwrap_or_else(Subject::anonymous))
    }
}

pub fn user(id: &str, level: u8) -> Option<Subject> {
    let (org, role) = match id {
        "ann" => ("acme", Role::Clerk),
        "max" => ("acme", Role::Manager),
        "pep" => ("acme", Role::Gateway),
        "visitor" => return Some(user("pep", level)?.with_memberships([])),
        "gus" => ("globex", Role::Clerk),
        _ => return None,
    };
    Some(Subject::new(User { id: id.into(), org: org.into(), roles: vec![role], level }).human())
}

pub fn stored(id: u64) -> Option<Order> {
    let org = if id == 3 { "globex" } else { "acme" };
    (1..=3).contains(&id).then(|| Order { id, org: org.into(), frozen: id == 2 })
}

impl Load<Shop> for Order {
    type Id = u64;

    async fn load(shop: &Shop, id: u64) -> Result<Option<Self>, BoxError> {
        shop.loader.pass().await?;
        Ok(stored(id))
    }
}

impl permdock_axum::PermDockState for Shop {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut axum::http::request::Parts) -> Result<Subject, BoxError> {
        self.authenticate(request.headers.get("authorization").map(AsRef::as_ref)).await
    }
}

impl permdock_actix::PermDockState for Shop {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &actix_web::HttpRequest) -> Result<Subject, BoxError> {
        self.authenticate(request.headers().get("authorization").map(AsRef::as_ref)).await
    }
}

/// The resource's type is the first half of `key`.
pub fn question(who: &str, key: &str, id: &str) -> Value {
    json!({
        "subject": { "type": "user", "id": who },
        "action": { "name": key },
        "resource": { "type": key.split('.').next(), "id": id },
    })
}

/// Sets what is at a dotted path.
pub fn with(mut body: Value, path: &str, value: Value) -> Value {
    *path.split('.').fold(&mut body, |parent, name| &mut parent[name]) = value;
    body
}

pub fn ask(server: &Server, endpoint: &str, body: impl ToString) -> Call {
    server.post(&format!("/access/v1/{endpoint}")).by("pep").json(body)
}

pub async fn evaluate(server: &Server, body: Value) -> Value {
    ask(server, "evaluation", body).await.expect(200).json
}

pub fn no(reason: &str) -> Value {
    json!({ "decision": false, "context": { "reason": reason } })
}

pub fn yes() -> Value {
    json!({ "decision": true })
}
