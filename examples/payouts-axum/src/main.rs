//! Serves the payouts API on 127.0.0.1. `PORT` and `DATABASE_URL` configure it.

use std::time::Duration;

use payouts::{Db, demo};
use permdock_axum::BoxError;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let (db, builder) = Db::open(&demo::database_url()).await?;
    let permdock = builder.build()?;
    tokio::spawn(permdock.clone().sweep_every(Duration::from_secs(30)));
    let app = payouts_axum::app(db, permdock)?;
    Ok(axum::serve(tokio::net::TcpListener::from_std(demo::listen()?)?, app).await?)
}
