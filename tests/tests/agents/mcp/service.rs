//! The payouts example, on a database of its own.

use std::time::Duration;

use payouts::Db;
use permdock_tests::{Clock, Server};
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};
use tempfile::TempDir;

use crate::mcp::client::{Client, Host};

pub const INBOX: &str = "https://payouts.example/approvals";

pub struct Service {
    pub server: Server,
    pub clock: Clock,
    url: String,
    _folder: TempDir,
}

impl Service {
    /// It holds no call.
    pub async fn start() -> Self {
        Self::open(Some(INBOX), Duration::ZERO).await
    }

    /// It holds a call for longer than a case may take.
    pub async fn patient() -> Self {
        Self::open(Some(INBOX), Duration::from_secs(600)).await
    }

    pub async fn open(inbox: Option<&str>, wait: Duration) -> Self {
        let (folder, clock) = (TempDir::new().unwrap(), Clock::default());
        let url = format!("sqlite://{}", folder.path().join("payouts.db").display());
        let (db, builder) = Db::open(&url).await.unwrap();
        let builder = builder.deadline(Duration::from_secs(50)).clock(clock.reader());
        let permdock =
            inbox.into_iter().fold(builder, |it, url| it.inbox_url(url)).build().unwrap();
        let tools = payouts_mcp::tools(db.clone(), permdock.clone()).longest_wait(wait);
        let app = payouts_axum::app(db, permdock).unwrap();
        let server = Server::axum(app.merge(payouts_mcp::routes(tools.build().unwrap())));
        Self { server, clock, url, _folder: folder }
    }

    pub async fn client(&self, user: &str) -> Client {
        Host::plain().connect(&self.server, user).await
    }

    /// The arguments that name a new payout of alice's.
    pub async fn payout(&self, frozen: bool) -> Value {
        let new = json!({ "amount": 5000, "payee": "Initech", "frozen": frozen });
        let payout = self.client("alice").await.call("create_payout", new).await.json();
        json!({ "payout_id": payout["id"] })
    }

    /// Posts `verb` to a request's approver routes.
    pub async fn answer(&self, id: &str, verb: &str, user: &str) {
        self.server.post(&format!("/approvals/{id}/{verb}")).by(user).await.expect(200);
    }

    pub async fn approve(&self, pending: &Value, user: &str) {
        self.answer(pending["approval"]["id"].as_str().unwrap(), "approve", user).await;
    }

    pub async fn database(&self) -> SqliteConnection {
        SqliteConnection::connect(&self.url).await.unwrap()
    }

    pub async fn refunds_paid(&self) -> i64 {
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM refunds");
        count.fetch_one(&mut self.database().await).await.unwrap()
    }
}

pub fn refund(amount: i64) -> Value {
    json!({ "amount": amount, "to": "customer" })
}
