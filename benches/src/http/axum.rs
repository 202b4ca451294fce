//! axum, beside protect-axum.

use std::collections::HashSet;
use std::hint::black_box;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::Response;
use axum::routing::get;
use permdock_axum::prelude::*;
use permdock_axum::{MemoryStore, ProtectLayer};
use protect_axum::GrantsLayer;
use tower::ServiceExt;

use super::{All, GRANTED, HEADER, REFUSED, REQUESTS, ROUNDS, Role, Subject, stats};
use crate::runtime;
use crate::timing::race_for;

#[derive(Clone)]
struct App(PermDock<All>);

impl PermDockState for App {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(super::subject(header(&request.headers)))
    }
}

async fn authorities(request: &mut Request) -> Result<HashSet<Role>, Response> {
    Ok(super::authorities(header(request.headers())))
}

fn header(headers: &HeaderMap) -> Option<&[u8]> {
    headers.get(HEADER).map(HeaderValue::as_bytes)
}

async fn bare() -> &'static str {
    "ok"
}

#[protect(stats::Export)]
async fn protected() -> &'static str {
    "ok"
}

#[protect_axum::protect("Role::Admin", ty = "Role")]
async fn granted() -> &'static str {
    "ok"
}

async fn send(router: &Router, user: &'static str) -> StatusCode {
    let mut request = Request::new(Body::empty());
    *request.uri_mut() = Uri::from_static("/export");
    request.headers_mut().insert(HEADER, HeaderValue::from_static(user));
    let Ok(response) = router.clone().oneshot(black_box(request)).await;
    black_box(response).status()
}

pub fn run() -> crate::Result {
    let app = App(PermDock::new(MemoryStore::new()));
    let route = |handler| Router::new().route("/export", handler);
    // `with_state` turns handlers into services once. Only ours pay for cloning a state.
    let routers: [Router; 4] = [
        route(get(bare)).with_state(()),
        Router::new().route("/export", get(protected)).with_state(app.clone()),
        route(get(bare)).route_layer(ProtectLayer::new(app, stats::Export)).with_state(()),
        route(get(granted)).route_layer(GrantsLayer::with_extractor(authorities)).with_state(()),
    ];

    let runtime = runtime()?;
    for router in &routers[1..] {
        assert_eq!(runtime.block_on(send(router, REFUSED)), StatusCode::FORBIDDEN);
    }
    let mut contenders = routers.each_ref().map(|router| {
        || {
            runtime.block_on(async {
                for _ in 0..REQUESTS {
                    assert_eq!(send(router, GRANTED).await, StatusCode::OK);
                }
            });
        }
    });
    let times =
        race_for(ROUNDS, REQUESTS, contenders.each_mut().map(|run| run as &mut dyn FnMut()));
    super::report("protect-axum", "layer", times);
    Ok(())
}
