//! The office on axum.

use std::net::Ipv4Addr;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::http::request::Parts;
use axum::serve::ListenerExt;
use permdock_axum::prelude::*;
use permdock_axum::routing::{get, post};
use permdock_axum::{Router, approval_routes, authzen_routes, gate_routes};
use tower::ServiceExt;

use super::client::Client;
use super::{bearer, pdp};
use crate::office::{self, All, Batch, Office, Subject, batch, invoice};
use crate::runtime;

impl PermDockState for Office {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(bearer(request.headers.get("authorization").map(|value| value.as_bytes())))
    }
}

#[public]
async fn bare() -> &'static str {
    "ok"
}

#[public]
async fn parse(_: Json<Batch>) -> &'static str {
    "ok"
}

#[protect(invoice::Read)]
async fn read() -> &'static str {
    "ok"
}

#[protect(invoice::Release)]
async fn release() -> &'static str {
    "ok"
}

#[protect(batch::Draft)]
async fn draft() -> &'static str {
    "ok"
}

#[protect(batch::Pay)]
async fn pay() -> &'static str {
    "ok"
}

fn app() -> crate::Result<axum::Router> {
    let office = Office(office::permdock()?);
    let routes = Router::new()
        .route("/bare/{id}", get(bare))
        .route("/invoices/{id}", get(read))
        .route("/invoices/{id}/release", post(release))
        .route("/batches/parse", post(parse))
        .route("/batches/draft", post(draft))
        .route("/batches/pay", post(pay))
        .nest("/approvals", approval_routes())
        .merge(gate_routes(office::gate()?))
        .merge(authzen_routes(pdp(office.clone()))?);
    Ok(routes.with_state(office)?)
}

pub fn in_process() -> crate::Result<Client> {
    let (app, runtime) = (app()?, runtime()?);
    Ok(Client::new(move |call| {
        runtime.block_on(async {
            let Ok(response) = app.clone().oneshot(call.into_http("")?.map(Body::from)).await;
            let status = response.status().as_u16();
            Ok((status, to_bytes(response.into_body(), usize::MAX).await?.into()))
        })
    }))
}

/// Serves on one thread until the process ends, and returns the origin.
pub fn serve() -> crate::Result<String> {
    let (app, runtime) = (app()?, runtime()?);
    let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
    let origin = format!("http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
    std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, app).await }));
    Ok(origin)
}
