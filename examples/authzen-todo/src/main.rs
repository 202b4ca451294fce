//! Serves the Todo scenario on 127.0.0.1. `PORT`, `DIRECTORY` and `PUBLIC_URL` configure it.

use std::env;
use std::net::Ipv4Addr;
use std::process::ExitCode;

use authzen_todo::Directory;
use permdock_axum::BoxError;
use tokio::net::TcpListener;

const EXAMPLE: &str = r#"{"subject":{"type":"user","id":"sample-editor"},"action":{"name":"can_create_todo"},"resource":{"type":"todo","id":"1"}}"#;

#[tokio::main]
async fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    match serve().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve() -> Result<(), BoxError> {
    let file = env::var_os("DIRECTORY");
    let directory = match &file {
        Some(path) => Directory::read(path.as_ref())?,
        None => Directory::sample()?,
    };
    let port = env::var("PORT").map_or(Ok(3000), |port| port.parse());
    let port: u16 = port.or(Err("PORT must be a number up to 65535"))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
        format!("cannot listen on port {port} ({error}); set PORT to a free port")
    })?;
    let local = format!("http://{}", listener.local_addr()?);
    let url = env::var("PUBLIC_URL").unwrap_or_else(|_| local.clone());
    let app = authzen_todo::app(&url, directory)?;

    println!("Listening on {local}");
    if file.is_none() && url == local {
        println!("The users are sample data; set DIRECTORY to a file of your own. Try:");
        println!(
            "curl {local}/access/v1/evaluation -H 'Authorization: Bearer pep' --json '{EXAMPLE}'"
        );
    }
    Ok(axum::serve(listener, app).await?)
}
