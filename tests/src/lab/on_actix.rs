//! The lab on actix-web: the names that `routes.rs` needs, and the lab as state.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use actix_web::web::{Bytes, Json};
use actix_web::{HttpMessage, HttpRequest};
use permdock_actix::prelude::*;
use permdock_actix::routing;

pub use self::routes::*;
use super::{All, Lab, Subject};

pub type Router = permdock_actix::Router;
pub type State = actix_web::web::Data<Lab>;

fn approval_routes() -> Router {
    permdock_actix::approval_routes::<All>()
}

impl PermDockState for Lab {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    /// A subject that middleware left takes the place of the header.
    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        let left = request.extensions().get::<Subject>().cloned();
        match left {
            Some(subject) => Ok(subject),
            None => {
                self.authenticate(request.headers().get("authorization").map(AsRef::as_ref)).await
            }
        }
    }
}
