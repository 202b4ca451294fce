//! PermDock beside other crates, and in plain routers.

use actix_web::web;
use aide::axum::ApiRouter;
use aide::axum::routing::{get, post};
use permdock_axum::prelude::*;
use permdock_axum::{approval_routes, routes};
use permdock_tests::{Framework, Server, logs, on_both};
use serde_json::json;
use tracing::Instrument;

use super::desk::{All, Desk, Role, Subject, User, account, on_axum};

on_both!(the_approver_routes_nest_in_a_plain_router);

async fn the_approver_routes_nest_in_a_plain_router(framework: Framework) {
    let desk = Desk::new(|builder| builder);
    let axum =
        axum::Router::new().nest("/approvals", approval_routes().into()).with_state(desk.clone());
    let server = framework.serve(axum, move |config| {
        let approvals =
            web::scope("/approvals").configure(permdock_actix::approval_routes::<All>().config());
        config.configure(permdock_actix::install(web::Data::new(desk.clone()))).service(approvals);
    });
    assert_eq!(server.get("/approvals/pending").by("fay").await.json, json!({ "items": [] }));
    server.get("/approvals/pending").await.blank(401);
}

/// An account's balance.
#[protect(account::Read)]
#[utoipa::path(get, path = "/accounts/{id}")]
async fn balance(account: Permit<account::Read>) -> axum::Json<i64> {
    axum::Json(account.balance)
}

#[tokio::test]
async fn utoipa_axum_gives_paths_to_a_checked_router() {
    let router =
        on_axum::Router::new().nest("/v1", on_axum::Router::new().routes(routes!(balance)));
    let document = json!(router.openapi::<All>(Default::default()).unwrap());
    let operation = &document["paths"]["/v1/accounts/{id}"]["get"];
    assert_eq!(operation["summary"], "An account's balance.");
    assert_eq!(operation["x-permdock-permissions"], json!(["account.read"]));
    let server = Server::axum(router.with_state(Desk::new(|builder| builder)).unwrap());
    assert_eq!(server.get("/v1/accounts/1").by("vic").await.json, 500);
    server.get("/v1/accounts/1").await.blank(401);
}

#[tokio::test]
async fn aide_documents_protected_handlers() {
    let mut document = aide::openapi::OpenApi::default();
    let router = ApiRouter::new()
        .api_route("/accounts/{id}", get(balance))
        .api_route("/close", post(on_axum::close))
        .api_route("/accounts/{id}/then", post(on_axum::then_assert))
        .api_route("/forgetful", get(on_axum::forgetful))
        .finish_api(&mut document);
    let answers = &json!(document)["paths"]["/accounts/{id}"]["get"]["responses"];
    assert_eq!(answers["200"]["content"]["application/json"]["schema"]["type"], "integer");
    let server = Server::axum(router.with_state(Desk::new(|builder| builder)));
    server.get("/accounts/1").by("gus").await.blank(404);
}

#[tokio::test]
async fn a_decision_is_recorded_on_the_calls_span() {
    logs::capture();
    let desk = Desk::new(|builder| builder);
    let vic = Subject::new(User { id: "vic".into(), org: "acme".into(), role: Role::Viewer });
    let span = tracing::info_span!(
        "spanned",
        permdock.permission = tracing::field::Empty,
        permdock.outcome = tracing::field::Empty
    );
    let call = async {
        desk.permdock.enforce(&vic, account::Open, ()).await.unwrap_err();
        tracing::info!("the spanned call has ended");
    };
    call.instrument(span).await;
    let line = logs::lines_with("the spanned call has ended").remove(0);
    assert!(
        line.contains(r#"permdock.permission="account.open" permdock.outcome="denied""#),
        "{line}"
    );
}
