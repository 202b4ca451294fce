//! The payouts API on actix-web. Run it with `cargo run -p payouts-actix`.

mod sign_in;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Json, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, ResponseError};
use payouts::{All, Db, Payout, Refund, Subject, demo, payout, refund};
use permdock_actix::prelude::*;
use permdock_actix::routing::{get, post};
use permdock_actix::{ConfigError, Refused, Router, approval_routes};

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

/// The whole API. A handler that is neither `#[protect]` nor `#[public]` would not compile here.
pub fn app(
    db: Db,
    permdock: PermDock<All>,
) -> Result<impl Fn(&mut ServiceConfig) + Clone, ConfigError> {
    let routes = Router::new()
        .route("/", get(sign_in::page))
        .route("/sign-in/{name}", post(sign_in::submit))
        .route("/health", get(health))
        .route("/payouts", get(list).post(create))
        .route("/payouts/{id}", get(read).patch(update))
        .route("/payouts/{id}/release", post(release))
        .route("/refunds", post(create_refund))
        .nest("/approvals", approval_routes::<All>())
        .with_state(Data::new(Auth { permdock }))?;
    let db = Data::new(db);
    Ok(move |config: &mut ServiceConfig| _ = config.app_data(db.clone()).configure(routes.config()))
}

#[public]
async fn health() -> &'static str {
    "ok"
}

#[protect(payout::List)]
async fn list(permit: Permit<payout::List>, db: Data<Db>) -> Result<Json<Vec<Payout>>> {
    Ok(Json(db.payouts(permit.subject()).await?))
}

#[protect(payout::Create)]
async fn create(
    permit: Permit<payout::Create>,
    db: Data<Db>,
) -> Result<(Json<Payout>, StatusCode)> {
    Ok((Json(db.create(permit.subject(), permit.input()).await?), StatusCode::CREATED))
}

#[protect(payout::Read)]
async fn read(payout: Permit<payout::Read>) -> Json<Payout> {
    Json(payout.into_row())
}

#[protect(payout::Update)]
async fn update(payout: Permit<payout::Update>, db: Data<Db>) -> Result<Json<Payout>> {
    Ok(Json(db.update(&payout, payout.input()).await?))
}

// The approval is spent in the transaction that releases the payout: both happen, or neither.
#[protect(payout::Release)]
async fn release(call: Unspent<payout::Release>, db: Data<Db>) -> Result<Json<Payout>> {
    let mut transaction = db.begin().await?;
    let payout = call.consume(&mut transaction).await?;
    Ok(Json(Db::release(transaction, &payout).await?))
}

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
