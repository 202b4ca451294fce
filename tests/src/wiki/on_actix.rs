//! The wiki on actix-web: the names that `routes.rs` needs, and the wiki as state.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "routes.rs"]
mod routes;

use actix_web::web::{Data, Json, Path, ServiceConfig};
use actix_web::{HttpRequest, Result};
use permdock_actix::prelude::*;
use permdock_actix::{Protect, Refused, Router, routing};

use super::{All, Subject, Wiki, page};

type State = Data<Wiki>;

fn approval_routes() -> Router {
    permdock_actix::approval_routes::<All>()
}

pub(super) fn app(wiki: &Wiki) -> impl Fn(&mut ServiceConfig) + Clone + Send + use<> {
    let twice = routes::exports().wrap(|scope| scope.wrap(Protect::new(page::Export)));
    let routes = routes::routes().nest("/twice/{page_id}", twice);
    let routes = routes.with_state(Data::new(wiki.clone())).unwrap();
    move |config| routes.config()(config)
}

impl PermDockState for Wiki {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(self.authenticate(|name| request.headers().get(name)?.to_str().ok()))
    }
}
