//! The office on actix-web.

use std::net::{Ipv4Addr, TcpListener};

use actix_web::test::{TestRequest, call_service, init_service, read_body};
use actix_web::web::{Data, Json, ServiceConfig};
use actix_web::{App, HttpRequest, HttpServer, rt};
use permdock_actix::prelude::*;
use permdock_actix::routing::{get, post};
use permdock_actix::{Router, approval_routes, authzen_routes, gate_routes};

use super::client::Client;
use super::{bearer, pdp};
use crate::office::{self, All, Batch, Office, Subject, batch, invoice};

impl PermDockState for Office {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(bearer(request.headers().get("authorization").map(|value| value.as_bytes())))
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

fn app() -> crate::Result<impl Fn(&mut ServiceConfig) + Clone + Send> {
    let office = Office(office::permdock()?);
    let routes = Router::new()
        .route("/bare/{id}", get(bare))
        .route("/invoices/{id}", get(read))
        .route("/invoices/{id}/release", post(release))
        .route("/batches/parse", post(parse))
        .route("/batches/draft", post(draft))
        .route("/batches/pay", post(pay))
        .nest("/approvals", approval_routes::<All>())
        .merge(gate_routes(office::gate()?))
        .merge(authzen_routes(pdp(office.clone()))?)
        .with_state(Data::new(office))?;
    Ok(move |config: &mut ServiceConfig| routes.config()(config))
}

pub fn in_process() -> crate::Result<Client> {
    let system = rt::System::new();
    let app = system.block_on(init_service(App::new().configure(app()?)));
    Ok(Client::new(move |call| {
        let request = TestRequest::with_uri(&call.path).method(call.method.parse()?);
        let request = call.headers.into_iter().fold(request, TestRequest::insert_header);
        system.block_on(async {
            let response = call_service(&app, request.set_payload(call.body).to_request()).await;
            Ok((response.status().as_u16(), read_body(response).await.into()))
        })
    }))
}

/// Serves with one worker until the process ends, and returns the origin.
pub fn serve() -> crate::Result<String> {
    let (app, listener) = (app()?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
    let origin = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        let server = HttpServer::new(move || App::new().configure(&app));
        let server = server.workers(1).tcp_nodelay(true).disable_signals();
        rt::System::new().block_on(async { server.listen(listener)?.run().await })
    });
    Ok(origin)
}
