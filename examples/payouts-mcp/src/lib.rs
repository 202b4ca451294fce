//! The payouts service as MCP tools. Run it with `cargo run -p payouts-mcp`.

use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use payouts::{All, Db, Payout, Refund, Subject, demo, payout, refund};
use permdock_agents::mcp::{
    Builder, HasState, PermDockServer, Permit, Protected, Refused, Unspent,
};
use permdock_approvals::{BoxError, PermDock};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{Json, RoleServer, tool, tool_handler, tool_router};

/// The MCP server.
pub struct Payouts {
    db: Db,
    permdock: PermDock<All>,
}

impl PermDockServer for Payouts {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, context: &RequestContext<RoleServer>) -> Result<Subject, BoxError> {
        let request = context.extensions.get::<Parts>().ok_or("this server runs only over HTTP")?;
        Ok(demo::authenticate(request.headers.get(AUTHORIZATION).map(AsRef::as_ref)))
    }
}

/// For the loader of payouts.
impl HasState<Db> for Payouts {
    fn state(&self) -> &Db {
        &self.db
    }
}

#[tool_router]
impl Payouts {
    /// Lists the payouts that you may read.
    #[tool(annotations(read_only_hint = true))]
    async fn list_payouts(&self, permit: Permit<payout::List>) -> Result<Json<Vec<Payout>>> {
        Ok(Json(self.db.payouts(permit.subject()).await.map_err(failed)?))
    }

    /// Reads one payout.
    #[tool(annotations(read_only_hint = true))]
    fn read_payout(&self, payout: Permit<payout::Read>) -> Json<Payout> {
        Json(payout.into_row())
    }

    /// Prepares a payout. No money moves until it is released.
    #[tool]
    async fn create_payout(&self, permit: Permit<payout::Create>) -> Result<Json<Payout>> {
        Ok(Json(self.db.create(permit.subject(), permit.input()).await.map_err(failed)?))
    }

    /// Changes the amount of a payout that you prepared.
    #[tool]
    async fn update_payout(&self, payout: Permit<payout::Update>) -> Result<Json<Payout>> {
        Ok(Json(self.db.update(&payout, payout.input()).await.map_err(failed)?))
    }

    /// Sends a payout's money, once two people from finance have approved.
    #[tool]
    async fn release_payout(&self, call: Unspent<payout::Release>) -> Result<Json<Payout>> {
        // The approval is spent in the transaction that releases the payout: both happen, or neither.
        let mut transaction = self.db.begin().await.map_err(failed)?;
        let payout = call.consume(&mut transaction).await?;
        Ok(Json(Db::release(transaction, &payout).await.map_err(failed)?))
    }

    /// Pays a refund. One over 100 needs another person's approval.
    #[tool]
    async fn create_refund(&self, call: Unspent<refund::Create>) -> Result<Json<Refund>> {
        let mut transaction = self.db.begin().await.map_err(failed)?;
        let permit = call.consume(&mut transaction).await?;
        Ok(Json(Db::refund(transaction, permit.input()).await.map_err(failed)?))
    }

    /// Says whether the server is up.
    #[tool(annotations(read_only_hint = true))]
    fn health(&self) -> String {
        "ok".to_owned()
    }
}

#[tool_handler(name = "payouts")]
impl rmcp::ServerHandler for Payouts {}

/// Every tool. With one left out here, the server would not start.
pub fn tools(db: Db, permdock: PermDock<All>) -> Builder<Payouts> {
    Protected::builder(Payouts { db, permdock }, Payouts::tool_router())
        .protect("list_payouts", Payouts::list_payouts)
        .protect("read_payout", Payouts::read_payout)
        .protect("create_payout", Payouts::create_payout)
        .protect("update_payout", Payouts::update_payout)
        .protect("release_payout", Payouts::release_payout)
        .protect("create_refund", Payouts::create_refund)
        .public("health")
}

/// Serves the tools at `/mcp`, over streamable HTTP.
pub fn routes(server: Protected<Payouts>) -> axum::Router {
    // Without sessions, an approved call also resumes after a restart, or on another instance.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = LocalSessionManager::default().into();
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    axum::Router::new().route_service("/mcp", service)
}

type Result<T, E = Refused> = std::result::Result<T, E>;

fn failed(error: payouts::Error) -> Refused {
    error.problem().into()
}
