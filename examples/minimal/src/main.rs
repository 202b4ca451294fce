//! The smallest app with an approval: a developer may deploy once a lead agrees.
//!
//! ```sh
//! cargo run -p minimal
//! curl -X POST localhost:3000/deploy -H 'x-user: dev'                   # 403: an id and a token
//! curl -X POST localhost:3000/approvals/$ID/approve -H 'x-user: lead'
//! curl -X POST localhost:3000/deploy -H 'x-user: dev' -H "PermDock-Approval: $TOKEN"
//! ```

use axum::http::request::Parts;
use permdock_axum::prelude::*;
use permdock_axum::{ConfigError, MemoryStore, Router, approval_routes, routing::post};

struct User {
    name: &'static str,
    role: Role,
}

define_permissions! {
    principal: User { id: name, roles: role },
    roles: [Developer, Lead],
    deploy { collection: [Start] },
}

#[policy]
fn deploys() {
    allow(deploy::Start).to(Role::Developer).approval(by(Role::Lead));
}

#[protect(deploy::Start)]
async fn start() -> &'static str {
    "deployed\n"
}

#[derive(Clone)]
struct App(PermDock<All>);

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    /// DEMO AUTHENTICATION: believes a header. Verify a session or a token here.
    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(match request.headers.get("x-user").map(|name| name.as_bytes()) {
            Some(b"dev") => Subject::new(User { name: "dev", role: Role::Developer }).human(),
            Some(b"lead") => Subject::new(User { name: "lead", role: Role::Lead }).human(),
            _ => Subject::anonymous(),
        })
    }
}

fn app() -> Result<axum::Router, ConfigError> {
    Router::new()
        .route("/deploy", post(start))
        .nest("/approvals", approval_routes())
        .with_state(App(PermDock::new(MemoryStore::new())))
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let port = std::env::var("PORT").map_or(Ok(3000), |port| port.parse())?;
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    println!("Listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app()?).await?)
}

#[tokio::test]
async fn a_deploy_runs_once_a_lead_approves() -> Result<(), BoxError> {
    use tower::ServiceExt;

    let app = app()?;
    let post = async |path: &str, headers: &[(&str, &str)]| -> Result<_, BoxError> {
        let request =
            headers.iter().fold(axum::http::Request::post(path), |request, (name, value)| {
                request.header(*name, *value)
            });
        let response = app.clone().oneshot(request.body(String::new())?).await?;
        Ok((response.status(), axum::body::to_bytes(response.into_body(), 4096).await?))
    };

    assert_eq!(post("/deploy", &[("x-user", "lead")]).await?.0, 403);
    let ask: serde_json::Value =
        serde_json::from_slice(&post("/deploy", &[("x-user", "dev")]).await?.1)?;
    let (id, token) =
        ask["approval"]["id"].as_str().zip(ask["token"].as_str()).ok_or("nobody was asked")?;
    assert_eq!(post(&format!("/approvals/{id}/approve"), &[("x-user", "lead")]).await?.0, 200);
    assert_eq!(
        post("/deploy", &[("x-user", "dev"), ("permdock-approval", token)]).await?.1,
        "deployed\n"
    );
    Ok(())
}
