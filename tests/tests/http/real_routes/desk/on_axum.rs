//! The desk on axum.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use permdock_axum::prelude::*;
use permdock_axum::{Observed, Refused, action_routes, approval_routes, routing};

pub use self::routes::*;
use super::{All, Desk, Subject};

pub type Router = permdock_axum::Router<Desk>;
type State = axum::extract::State<Desk>;

fn answer(status: u16, text: String) -> (StatusCode, String) {
    (StatusCode::from_u16(status).unwrap(), text)
}

type Answer = (StatusCode, String);

impl PermDockState for Desk {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut axum::http::request::Parts) -> Result<Subject, BoxError> {
        Ok(super::subject(request.headers.get("authorization").map(AsRef::as_ref)))
    }
}
