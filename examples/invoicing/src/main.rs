//! An invoicing service for several organisations. Its README lists the routes and the settings.

mod app;
mod auth;
mod db;
mod demo;
mod handlers;
mod model;
mod policy;

use std::env::var;

use metrics_exporter_prometheus::PrometheusBuilder;
use permdock_axum::BoxError;

use crate::handlers::error::render;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let metrics = PrometheusBuilder::new().install_recorder()?;
    let address = format!("127.0.0.1:{}", var("PORT").unwrap_or("3000".into()));
    let listener = tokio::net::TcpListener::bind(address).await?;
    let origin = var("PUBLIC_URL").unwrap_or(format!("http://{}", listener.local_addr()?));
    let (db, builder) = db::Db::open(var("DATABASE_URL").ok()).await?;
    let provider = match var("JWKS_URL") {
        Ok(url) => auth::Provider::fetching(url, var("ISSUER")?)?,
        Err(_) => demo::start(&db, &origin).await?,
    };
    let builder = builder.relations(db.clone()).approval_rules(db.clone()).on_refusal(render);
    let permdock = builder.inbox_url(format!("{origin}/orgs/{{tenant}}/approvals")).build()?;
    let app = app::router(app::App { db, permdock: permdock.clone(), provider, metrics })?;
    println!("Listening on {origin}");
    let interrupt = async { _ = tokio::signal::ctrl_c().await };
    axum::serve(listener, app).with_graceful_shutdown(interrupt).await?;
    permdock.shutdown().await;
    Ok(())
}
