//! What the service says of itself. Neither route touches a row.

use axum::extract::State;
use axum::{Extension, Json};
use metrics_exporter_prometheus::PrometheusHandle;
use permdock_axum::public;
use utoipa::openapi::{Info, OpenApi, Paths};

pub fn document() -> OpenApi {
    OpenApi::new(Info::new("Invoicing", "1"), Paths::new())
}

/// This document.
#[public]
#[utoipa::path(get, path = "/openapi.json")]
pub async fn openapi(Extension(document): Extension<OpenApi>) -> Json<OpenApi> {
    Json(document)
}

/// Counts of decisions, approvals and outages, for Prometheus.
#[public]
#[utoipa::path(get, path = "/metrics")]
pub async fn metrics(State(metrics): State<PrometheusHandle>) -> String {
    metrics.render()
}
