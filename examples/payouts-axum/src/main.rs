//! Serves the payouts API on 127.0.0.1. `PORT`, `DATABASE_URL`, `SIGNING_KEY`, `WEBHOOK_URL` and
//! `WEBHOOK_SECRET` configure it.

use payouts::{Db, demo};
use permdock_axum::BoxError;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let (db, builder) = Db::open(&demo::database_url()).await?;
    let permdock = demo::configure(builder)?.build()?;
    let (app, stopping) =
        (payouts_axum::app(db, permdock.clone())?, demo::stopping(permdock.clone())?);
    let listener = tokio::net::TcpListener::from_std(demo::listen()?)?;
    axum::serve(listener, app).with_graceful_shutdown(stopping).await?;
    permdock.shutdown().await;
    Ok(())
}
