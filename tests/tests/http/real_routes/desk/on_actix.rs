//! The desk on actix-web.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use actix_web::http::StatusCode;
use actix_web::web::{Bytes, Path};
use permdock_actix::prelude::*;
use permdock_actix::{Observed, Refused, action_routes, routing};

pub use self::routes::*;
use super::{All, Desk, Subject};

pub type Router = permdock_actix::Router;
type State = actix_web::web::Data<Desk>;
type Answer = (String, StatusCode);

fn answer(status: u16, text: String) -> Answer {
    (text, StatusCode::from_u16(status).unwrap())
}

fn approval_routes() -> Router {
    permdock_actix::approval_routes::<All>()
}

impl PermDockState for Desk {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &actix_web::HttpRequest) -> Result<Subject, BoxError> {
        Ok(super::subject(request.headers().get("authorization").map(AsRef::as_ref)))
    }
}
