//! The payouts API on actix-web. Run it with `cargo run -p payouts-actix`.

mod sign_in;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Json, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use payouts::{
    All, Db, NewPayout, NewRefund, Payout, PayoutChange, Refund, Subject, demo, payout, refund,
};
use permdock_actix::prelude::*;
use permdock_actix::routing::{get, post};
use permdock_actix::{ConfigError, Refused, Router, approval_routes, document_routes, gate_routes};
use utoipa::OpenApi;

struct Auth {
    permdock: PermDock<All>,
}

impl PermDockState for Auth {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        let value = |name| request.headers().get(name).map(AsRef::as_ref);
        Ok(demo::authenticate_browser(value(header::AUTHORIZATION), value(header::COOKIE)))
    }
}

// Only bodies are described by hand. Permissions and refusals come from the routes.
#[derive(OpenApi)]
#[openapi(info(title = "Payouts"), paths(list, create, read, update, release, create_refund))]
struct Bodies;

/// Every route. A handler that is neither `#[protect]` nor `#[public]` would not compile here.
pub fn routes() -> Router {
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
        .nest("/approvals", approval_routes::<All>())
}

/// The whole API.
pub fn app(
    db: Db,
    permdock: PermDock<All>,
) -> Result<impl Fn(&mut ServiceConfig) + Clone, ConfigError> {
    let (routes, mut document) = (routes(), Bodies::openapi());
    document_routes::<All>(&mut document, routes.manifest())?;
    let routes = routes.with_state(Data::new(Auth { permdock }))?;
    let (db, document) = (Data::new(db), Data::new(document));
    Ok(move |config: &mut ServiceConfig| {
        config.app_data(db.clone()).app_data(document.clone()).configure(routes.config());
    })
}

#[public]
async fn openapi(document: Data<utoipa::openapi::OpenApi>) -> HttpResponse {
    HttpResponse::Ok().json(document.get_ref())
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
async fn list(permit: Permit<payout::List>, db: Data<Db>) -> Result<Json<Vec<Payout>>> {
    Ok(Json(db.payouts(permit.subject()).await?))
}

#[utoipa::path(
    post, path = "/payouts", request_body = NewPayout,
    responses((status = 201, description = "The payout", body = Payout))
)]
#[protect(payout::Create)]
async fn create(
    permit: Permit<payout::Create>,
    db: Data<Db>,
) -> Result<(Json<Payout>, StatusCode)> {
    Ok((Json(db.create(permit.subject(), permit.input()).await?), StatusCode::CREATED))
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
async fn update(payout: Permit<payout::Update>, db: Data<Db>) -> Result<Json<Payout>> {
    Ok(Json(db.update(&payout, payout.input()).await?))
}

// The approval is spent in the transaction that releases the payout: both happen, or neither.
#[utoipa::path(
    post, path = "/payouts/{id}/release",
    responses((status = 200, description = "The payout", body = Payout))
)]
#[protect(payout::Release)]
async fn release(call: Unspent<payout::Release>, db: Data<Db>) -> Result<Json<Payout>> {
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
    db: Data<Db>,
) -> Result<(Json<Refund>, StatusCode)> {
    let mut transaction = db.begin().await?;
    let permit = call.consume(&mut transaction).await?;
    Ok((Json(Db::refund(transaction, permit.input()).await?), StatusCode::CREATED))
}

type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Db(#[from] payouts::Error),
    #[error(transparent)]
    Refused(#[from] Refused),
}

impl ResponseError for Failure {
    fn error_response(&self) -> HttpResponse {
        let problem = match self {
            Self::Db(error) => error.problem(),
            Self::Refused(refused) => return refused.error_response(),
        };
        let status =
            StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        HttpResponse::build(status).content_type("application/problem+json").json(problem)
    }
}
