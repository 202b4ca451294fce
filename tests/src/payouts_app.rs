//! The payouts examples, on a database of their own.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use payouts::{All, Db};
use permdock_approvals::{Builder, PermDock};
use serde_json::json;
use sqlx::{Connection, SqliteConnection};
use tempfile::TempDir;

use crate::{Call, Clock, Framework, Server};

/// One running instance. It dereferences to its [`Server`].
pub struct Payouts {
    server: Server,
    pub clock: Clock,
    pub permdock: PermDock<All>,
    folder: Arc<TempDir>,
}

impl Payouts {
    pub async fn start(framework: Framework) -> Self {
        Self::open(framework, Arc::new(TempDir::new().unwrap()), Clock::default(), |it| it).await
    }

    /// A second instance, which shares only the database file and the clock.
    pub async fn another(
        &self,
        framework: Framework,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> Self {
        Self::open(framework, self.folder.clone(), self.clock.clone(), settings).await
    }

    async fn open(
        framework: Framework,
        folder: Arc<TempDir>,
        clock: Clock,
        settings: impl FnOnce(Builder<All>) -> Builder<All>,
    ) -> Self {
        let (db, builder) = Db::open(&url(&folder)).await.unwrap();
        // Generous, so that a busy machine is not mistaken for an outage.
        let builder = builder.deadline(Duration::from_secs(50));
        let permdock = settings(builder.clock(clock.reader())).build().unwrap();
        let server = framework.serve(
            payouts_axum::app(db.clone(), permdock.clone()).unwrap(),
            payouts_actix::app(db, permdock.clone()).unwrap(),
        );
        Self { server, clock, permdock, folder }
    }

    /// A connection of the test's own.
    pub async fn database(&self) -> SqliteConnection {
        SqliteConnection::connect(&url(&self.folder)).await.unwrap()
    }

    /// Has alice create a payout of 5,000, and returns its path.
    pub async fn payout(&self) -> String {
        let new = json!({ "amount": 5000, "payee": "Initech" });
        format!(
            "/payouts/{}",
            self.post("/payouts").by("alice").json(new).await.expect(201).json["id"]
        )
    }

    pub fn release(&self, payout: &str) -> Call {
        self.post(&format!("{payout}/release"))
    }

    pub fn refund(&self, amount: i64) -> Call {
        self.post("/refunds").json(json!({ "amount": amount, "to": "customer" }))
    }

    /// How often the refund handler has run.
    pub async fn refunds_paid(&self) -> i64 {
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM refunds");
        count.fetch_one(&mut self.database().await).await.unwrap()
    }
}

fn url(folder: &TempDir) -> String {
    format!("sqlite://{}", folder.path().join("payouts.db").display())
}

impl Deref for Payouts {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
