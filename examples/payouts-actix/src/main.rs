//! Serves the payouts API on 127.0.0.1. `PORT`, `DATABASE_URL`, `SIGNING_KEY`, `WEBHOOK_URL` and
//! `WEBHOOK_SECRET` configure it.

use actix_web::{App, HttpServer};
use payouts::{Db, demo};
use permdock_actix::BoxError;

#[actix_web::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let (db, builder) = Db::open(&demo::database_url()).await?;
    let permdock = demo::configure(builder)?.build()?;
    let (app, stopping) =
        (payouts_actix::app(db, permdock.clone())?, demo::stopping(permdock.clone())?);
    let server = HttpServer::new(move || App::new().configure(&app)).shutdown_signal(stopping);
    server.listen(demo::listen()?)?.run().await?;
    permdock.shutdown().await;
    Ok(())
}
