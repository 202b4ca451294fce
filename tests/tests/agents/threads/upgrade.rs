//! Requests that version 0.1.0 left open still resume. Never regenerate the fixture.

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{Request, StatusCode};
use permdock_agents::{Gate, GatedCall, Thread, ToolCall, ToolRules, Workspace};
use permdock_approvals::{BoxError, PermDock, Refusal, SqliteStore};
use permdock_axum::{PermDockState, Router, gate_routes};
use permdock_core::prelude::*;
use serde_json::{Value, json};
use sqlx::{Connection, Executor, SqliteConnection};
use tempfile::TempDir;
use tower::ServiceExt;

struct User {
    id: &'static str,
    role: Role,
}

define_permissions! {
    principal: User { id: id, roles: role },
    roles: [Developer, Lead],
    tool { collection: [Call(GatedCall)] },
}

#[policy]
fn tools() {
    allow(tool::Call).to(Role::Developer);
    ask(tool::Call)
        .when(|call, _| call.asks)
        .approval(by(Role::Lead).show([tool, summary, programs, reason, arguments]));
}

fn developer() -> Subject {
    Subject::new(User { id: "dev", role: Role::Developer }).human()
}

fn lead() -> Subject {
    Subject::new(User { id: "lee", role: Role::Lead }).human()
}

/// The fixture holds an approved request for each, from a thread and then from the route.
fn calls() -> [ToolCall; 6] {
    let long = format!("./{} -m '{}' && git push --force", "p".repeat(120), "é ".repeat(150));
    [
        ToolCall::new("bash", json!({ "command": "git push" })),
        ToolCall::new("bash", json!({ "command": long })),
        ToolCall::new("bash", json!({ "command": "TOKEN=fake1 make\nvault kv put a pw=fake2" })),
        ToolCall::new("write", json!({ "path": "a.txt", "content": "one\ntwo" })),
        ToolCall::new("web_fetch", json!({ "url": "https://a.test/?key=fake3", "prompt": "a" })),
        ToolCall::new("send", json!({ "apiKey": "fake4", "text": "one\ntwo" })),
    ]
}

/// The fixture also holds a pending request for this, from a thread.
fn unanswered() -> ToolCall {
    ToolCall::new("write", json!({ "path": "b.txt", "content": "three" }))
}

#[derive(Clone)]
struct App(PermDock<All>);

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, _: &mut Parts) -> Result<Subject, BoxError> {
        Ok(developer())
    }
}

impl App {
    async fn open(url: &str) -> Self {
        let store = SqliteStore::open(url).await.unwrap();
        let clock = || "2027-01-15T08:00:00Z".parse().unwrap();
        Self(PermDock::builder().store(store).clock(clock).build().unwrap())
    }

    /// Also returns the tokens that the route gave out.
    async fn upgraded(folder: &TempDir) -> (Self, Vec<String>) {
        let url = format!("sqlite://{}?mode=rwc", folder.path().join("gate.db").display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        connection.execute(include_str!("../fixtures/gate-v1.sql")).await.unwrap();
        let tokens = "SELECT token FROM permdock_requests ORDER BY sequence LIMIT 6 OFFSET 6";
        let tokens = sqlx::query_scalar(tokens).fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        (Self::open(&url).await, tokens)
    }

    fn thread(&self) -> Thread<tool::Call> {
        let workspace = Workspace::remote("/app").unwrap();
        Gate::new(tool::Call, ToolRules::default()).thread(&self.0, "t1", workspace)
    }

    async fn post(&self, call: &ToolCall, token: Option<&str>) -> (StatusCode, Value) {
        let gate = gate_routes(Gate::new(tool::Call, ToolRules::default()));
        let router: axum::Router = Router::new().merge(gate).with_state(self.clone()).unwrap();
        let body = json!({ "tool": call.tool, "input": call.input, "reason": "why ".repeat(60) });
        let mut request = Request::post("/gate").header("content-type", "application/json");
        if let Some(token) = token {
            request = request.header("permdock-approval", token);
        }
        let request = request.body(Body::from(body.to_string())).unwrap();
        let (head, body) = router.oneshot(request).await.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        (head.status, serde_json::from_slice(&body).unwrap())
    }
}

#[tokio::test]
async fn a_thread_resumes_each_call_once() {
    let folder = TempDir::new().unwrap();
    let thread = App::upgraded(&folder).await.0.thread();
    for call in calls() {
        let first = thread.check(&developer(), &call).await;
        assert!(first.is_ok(), "{call:?}: {first:?}");
        assert!(thread.check(&developer(), &call).await.is_err(), "{call:?}");
    }
}

#[tokio::test]
async fn a_thread_finds_its_pending_request() {
    let folder = TempDir::new().unwrap();
    let (app, _) = App::upgraded(&folder).await;
    let Err(Refusal::ApprovalRequired(request)) =
        app.thread().check(&developer(), &unanswered()).await
    else {
        panic!("it is still pending");
    };
    assert!(include_str!("../fixtures/gate-v1.sql").contains(&request.id.to_string()));
    app.0.approve(&lead(), request.id, None).await.unwrap();
    assert!(app.thread().check(&developer(), &unanswered()).await.is_ok());
}

#[tokio::test]
async fn the_route_resumes_each_call_once_and_no_other() {
    let folder = TempDir::new().unwrap();
    let (app, tokens) = App::upgraded(&folder).await;
    assert_eq!(tokens.len(), calls().len());
    for (call, token) in calls().iter().zip(&tokens) {
        // The command keeps no token: it asks again, and is told the open request's.
        assert_eq!(app.post(call, None).await.1["token"], *token, "{call:?}");
        let mut other = call.clone();
        other.input["content"] = "swapped".into();
        assert_eq!(app.post(&other, Some(token)).await.0, 403, "{call:?}");
        assert_eq!(app.post(call, Some(token)).await.0, 200, "{call:?}");
        assert_eq!(app.post(call, Some(token)).await.0, 403, "{call:?}");
    }
}
