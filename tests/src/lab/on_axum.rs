//! The lab on axum: the names that `routes.rs` needs, and the lab as state.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use axum::Json;
use axum::body::Bytes;
use axum::http::request::Parts;
use permdock_axum::prelude::*;
use permdock_axum::{approval_routes, routing};

pub use self::routes::*;
use super::{All, Lab, Subject};

pub type Router = permdock_axum::Router<Lab>;
pub type State = axum::extract::State<Lab>;

impl PermDockState for Lab {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    /// A subject that middleware left takes the place of the header.
    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        match request.extensions.get::<Subject>() {
            Some(subject) => Ok(subject.clone()),
            None => {
                self.authenticate(request.headers.get("authorization").map(AsRef::as_ref)).await
            }
        }
    }
}
