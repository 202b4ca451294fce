//! The state and the routes.

use axum::Extension;
use axum::extract::FromRef;
use permdock_axum::{ConfigError, PermDock, Router, action_routes, approval_routes, routes};

use crate::handlers::{accounts, invoices, reports, service, settings};
use crate::policy::{All, invoice};
use crate::{auth::Provider, db::Db};

#[derive(Clone, FromRef)]
pub struct App {
    pub db: Db,
    pub permdock: PermDock<All>,
    pub provider: Provider,
    pub metrics: metrics_exporter_prometheus::PrometheusHandle,
}

pub fn router(app: App) -> Result<axum::Router, ConfigError> {
    let in_organisation = Router::new()
        .routes(routes!(invoices::list, invoices::create, invoices::read, invoices::attach))
        .routes(routes!(invoices::pay, invoices::void, invoices::find, accounts::transfer))
        .routes(routes!(settings::roles, settings::save_role, settings::save_rule, reports::owed))
        .nest("/invoices/actions", action_routes(invoice::All))
        .nest("/actions", action_routes(All))
        .nest("/approvals", approval_routes());
    let router = Router::new().nest("/orgs/{org}", in_organisation);
    let router = router.routes(routes!(service::openapi, service::metrics));
    let document = router.openapi::<All>(service::document())?;
    router.layer(Extension(document)).with_state(app)
}
