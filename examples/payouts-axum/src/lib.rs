//! The payouts API on axum. Run it with `cargo run -p payouts-axum`.

mod sign_in;

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRef, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use payouts::{
    All, Db, NewPayout, NewRefund, Payout, PayoutChange, Refund, Subject, demo, payout, refund,
};
use permdock_axum::prelude::*;
use permdock_axum::routing::{get, post};
use permdock_axum::{ConfigError, Refused, Router, approval_routes, document_routes, gate_routes};
use utoipa::OpenApi;

/// What the handlers share.
#[derive(Clone, FromRef)]
pub struct App {
    db: Db,
    permdock: PermDock<All>,
    document: Arc<utoipa::openapi::OpenApi>,
}

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        let value = |name| request.headers.get(name).map(AsRef::as_ref);
        Ok(demo::authenticate_browser(value(header::AUTHORIZATION), value(header::COOKIE)))
    }
}

// Only bodies are described by hand. Permissions and refusals come from the routes.
#[derive(OpenApi)]
#[openapi(info(title = "Payouts"), paths(list, create, read, update, release, create_refund))]
struct Bodies;

/// Every route. A handler that is neither `#[protect]` nor `#[public]` would not compile here.
pub fn routes() -> Router<App> {
    Router::new()
        .route("/", get(sign_in::page))
        .route("/sign-in/{name}", post(sign_in::submit))
        .route("/health", get(health))
        .route("/openapi.json", get(openapi))
        .route("/payouts", get(list).post(create))
        .route("/payouts/{id}", get(read).patch(update))
        .route("/payouts/{id}/release", post(release))
        .route("/refunds", post(create_refund))
        .merge(gate_routes(payouts::gate()))
        .nest("/approvals", approval_routes())
}

/// The whole API.
pub fn app(db: Db, permdock: PermDock<All>) -> Result<axum::Router, ConfigError> {
    let (routes, mut document) = (routes(), Bodies::openapi());
    document_routes::<All>(&mut document, routes.manifest())?;
    routes.with_state(App { db, permdock, document: Arc::new(document) })
}

#[public]
async fn openapi(State(app): State<App>) -> Response {
    Json(&*app.document).into_response()
}

#[public]
async fn health() -> &'static str {
    "ok"
}

#[utoipa::path(
    get, path = "/payouts",
    responses((status = 200, description = "The payouts that the caller may read", body = [Payout]))
)]
#[protect(payout::List)]
async fn list(permit: Permit<payout::List>, State(db): State<Db>) -> Result<Json<Vec<Payout>>> {
    Ok(Json(db.payouts(permit.subject()).await?))
}

#[utoipa::path(
    post, path = "/payouts", request_body = NewPayout,
    responses((status = 201, description = "The payout", body = Payout))
)]
#[protect(payout::Create)]
async fn create(
    permit: Permit<payout::Create>,
    State(db): State<Db>,
) -> Result<(StatusCode, Json<Payout>)> {
    Ok((StatusCode::CREATED, Json(db.create(permit.subject(), permit.input()).await?)))
}

#[utoipa::path(
    get, path = "/payouts/{id}",
    responses((status = 200, description = "The payout", body = Payout))
)]
#[protect(payout::Read)]
async fn read(payout: Permit<payout::Read>) -> Json<Payout> {
    Json(payout.into_row())
}

#[utoipa::path(
    patch, path = "/payouts/{id}", request_body = PayoutChange,
    responses((status = 200, description = "The payout", body = Payout))
)]
#[protect(payout::Update)]
async fn update(payout: Permit<payout::Update>, State(db): State<Db>) -> Result<Json<Payout>> {
    Ok(Json(db.update(&payout, payout.input()).await?))
}

// The approval is spent in the transaction that releases the payout: both happen, or neither.
#[utoipa::path(
    post, path = "/payouts/{id}/release",
    responses((status = 200, description = "The payout", body = Payout))
)]
#[protect(payout::Release)]
async fn release(call: Unspent<payout::Release>, State(db): State<Db>) -> Result<Json<Payout>> {
    let mut transaction = db.begin().await?;
    let payout = call.consume(&mut transaction).await?;
    Ok(Json(Db::release(transaction, &payout).await?))
}

#[utoipa::path(
    post, path = "/refunds", request_body = NewRefund,
    responses((status = 201, description = "The refund", body = Refund))
)]
#[protect(refund::Create)]
async fn create_refund(
    call: Unspent<refund::Create>,
    State(db): State<Db>,
) -> Result<(StatusCode, Json<Refund>)> {
    let mut transaction = db.begin().await?;
    let permit = call.consume(&mut transaction).await?;
    Ok((StatusCode::CREATED, Json(Db::refund(transaction, permit.input()).await?)))
}

type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Db(#[from] payouts::Error),
    #[error(transparent)]
    Refused(#[from] Refused),
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let problem = match self {
            Self::Db(error) => error.problem(),
            Self::Refused(refused) => return refused.into_response(),
        };
        let status =
            StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem))
            .into_response()
    }
}
