//! Serves the payouts API on 127.0.0.1. `PORT` and `DATABASE_URL` configure it.

use std::time::Duration;

use actix_web::{App, HttpServer};
use payouts::{Db, demo};
use permdock_actix::BoxError;

#[actix_web::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let (db, builder) = Db::open(&demo::database_url()).await?;
    let permdock = builder.build()?;
    actix_web::rt::spawn(permdock.clone().sweep_every(Duration::from_secs(30)));
    let app = payouts_actix::app(db, permdock)?;
    Ok(HttpServer::new(move || App::new().configure(&app)).listen(demo::listen()?)?.run().await?)
}
