//! The wiki on axum: the names that `routes.rs` needs, and the wiki as state.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use axum::Json;
use axum::extract::Path;
use axum::http::request::Parts;
use axum::response::Result;
use permdock_axum::prelude::*;
use permdock_axum::{ProtectLayer, Refused, approval_routes, routing};

use super::{All, Subject, Wiki, page};

type Router = permdock_axum::Router<Wiki>;
type State = axum::extract::State<Wiki>;

pub fn manifest() -> Vec<permdock_axum::Route> {
    routes::routes().manifest().to_vec()
}

pub(super) fn app(wiki: &Wiki) -> axum::Router {
    let twice = routes::exports().route_layer(ProtectLayer::new(wiki.clone(), page::Export));
    routes::routes().nest("/twice/{page_id}", twice).with_state(wiki.clone()).unwrap()
}

impl PermDockState for Wiki {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        Ok(self.authenticate(|name| request.headers.get(name)?.to_str().ok()))
    }
}
