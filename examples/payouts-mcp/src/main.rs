//! Serves the payouts tools on 127.0.0.1, beside the HTTP API with its inbox and approver routes.
//! It takes the same variables as that API.

use std::env;
use std::net::Ipv4Addr;

use payouts::{Db, demo};
use permdock_approvals::BoxError;
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let logs = tracing_subscriber::fmt().with_writer(std::io::stderr);
    // rmcp logs every request at `info`, which would scroll the tour away.
    logs.with_max_level(tracing_subscriber::filter::LevelFilter::WARN).init();
    let port = env::var("PORT").map_or(Ok(3000), |port| port.parse::<u16>());
    let port = port.or(Err("PORT must be a number up to 65535"))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
        format!("cannot listen on port {port} ({error}); set PORT to a free port")
    })?;
    let address = listener.local_addr()?;

    let (db, builder) = Db::open(&demo::database_url()).await?;
    let permdock =
        demo::configure(builder)?.inbox_url(format!("http://{address}/approvals")).build()?;
    let tools = payouts_mcp::tools(db.clone(), permdock.clone()).build()?;
    let app = payouts_axum::app(db, permdock.clone())?.merge(payouts_mcp::routes(tools));
    let stopping = demo::stopping(permdock)?;

    print!("{}", include_str!("tour.txt").replace("ADDRESS", &address.to_string()));
    // An MCP client keeps a stream open, for which a graceful shutdown would wait for ever.
    tokio::select! {
        served = axum::serve(listener, app) => Ok(served?),
        () = stopping => Ok(()),
    }
}
