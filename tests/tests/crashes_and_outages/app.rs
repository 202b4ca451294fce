//! The example on a database given by URL, and what that database holds afterwards.

use std::env;
use std::time::Duration;

use payouts::{All, Db};
use permdock_approvals::store::Store;
use permdock_approvals::{Happening, PermDock};
use permdock_tests::{Call, Framework, Server};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

/// Generous, so that a busy machine is not mistaken for an outage.
pub const PATIENCE: Duration = Duration::from_secs(50);

pub fn serve(framework: Framework, db: Db, permdock: PermDock<All>) -> Server {
    framework.serve(
        payouts_axum::app(db.clone(), permdock.clone()).unwrap(),
        payouts_actix::app(db, permdock).unwrap(),
    )
}

/// An instance that shares nothing with others but the database.
pub async fn start(framework: Framework, url: &str) -> Server {
    let (db, builder) = Db::open(url).await.unwrap();
    serve(framework, db, builder.deadline(PATIENCE).build().unwrap())
}

/// Large enough to need one approval.
pub fn refund_body(to: &str) -> Value {
    json!({ "amount": 500, "to": to })
}

pub fn refund(server: &Server, to: &str) -> Call {
    server.post("/refunds").by("alice").json(refund_body(to))
}

/// The recipient of each refund that was paid, sorted.
pub async fn paid(url: &str) -> Vec<String> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    let query = sqlx::query_scalar(r#"SELECT "to" FROM refunds"#);
    let mut paid: Vec<String> = query.fetch_all(&mut connection).await.unwrap();
    paid.sort();
    paid
}

/// The entries of an export that verifies.
pub struct Chain(pub Vec<Value>);

impl Chain {
    pub async fn verified(store: &dyn Store) -> Self {
        Self(permdock_tests::stores::entries(store).await)
    }

    /// The request id of each entry of this kind, sorted.
    pub fn requests(&self, kind: Happening) -> Vec<&str> {
        let entries = self.0.iter().filter(|entry| entry["type"] == json!(kind));
        let mut ids: Vec<_> = entries.map(|entry| entry["request"].as_str().unwrap()).collect();
        ids.sort_unstable();
        ids
    }
}

pub fn sqlite_url(folder: &TempDir) -> String {
    format!("sqlite://{}", folder.path().join("payouts.db").display())
}

/// A new database on the server at `PERMDOCK_POSTGRES_URL`. A failed test leaves it to be examined.
pub struct FreshDatabase {
    pub url: String,
    name: String,
}

impl FreshDatabase {
    pub async fn create() -> Self {
        let name = format!("survival_{:016x}", fastrand::u64(..));
        administer(format!("CREATE DATABASE {name}")).await;
        let mut url = reqwest::Url::parse(&server_url()).unwrap();
        url.set_path(&name);
        Self { url: url.into(), name }
    }

    pub async fn remove(self) {
        administer(format!("DROP DATABASE {} WITH (FORCE)", self.name)).await;
    }
}

fn server_url() -> String {
    env::var("PERMDOCK_POSTGRES_URL").expect("set PERMDOCK_POSTGRES_URL to a Postgres server")
}

async fn administer(statement: String) {
    let mut connection = PgConnection::connect(&server_url()).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
}
