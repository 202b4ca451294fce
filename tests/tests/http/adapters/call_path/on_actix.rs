//! The depot on actix-web.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "handlers.rs"]
pub mod handlers;

use actix_web::body::MessageBody;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{self, Bytes, Data, Json, ServiceConfig};
use actix_web::{HttpMessage, HttpRequest, Result};
use permdock_actix::prelude::*;
use permdock_actix::routing::post;
use permdock_actix::{Protect, Router};

use super::depot::{All, Depot, Subject, access, parcel};
use super::socket::{HELD_BACK, counting_stalls};

type State = Data<Depot>;
type Statused = (String, StatusCode);

fn statused(status: u16, text: String) -> Statused {
    (text, StatusCode::from_u16(status).unwrap())
}

fn approval_routes() -> Router {
    permdock_actix::approval_routes::<All>()
}

impl PermDockState for Depot {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        let header = |name| request.headers().get(name).map(AsRef::as_ref);
        Ok(Depot::caller(header("authorization"), header("x-emergency")))
    }
}

async fn observe(
    depot: State,
    mut request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>> {
    if request.headers().contains_key(HELD_BACK) {
        let payload = Box::pin(counting_stalls(&depot, request.take_payload()));
        request.set_payload(Payload::Stream { payload });
    }
    let _ended = depot.on_drop(|seen| seen.ended += 1);
    next.call(request).await
}

pub fn app(depot: &Depot) -> impl Fn(&mut ServiceConfig) + Clone + Send + use<> {
    use handlers::*;

    let depot = Data::new(depot.clone());
    let routes = routes().with_state(depot.clone()).unwrap();
    move |config| {
        let shipping = || Protect::new(parcel::Ship);
        let app = web::scope("")
            .route("/layer/{id}/note", web::post().to(bare_note).wrap(Protect::new(parcel::Note)))
            .route(
                "/layer/{id}/weigh",
                web::post().to(bare_weigh).wrap(Protect::new(parcel::Weigh)),
            )
            .route("/layer/sweep", web::post().to(bare_sweep).wrap(Protect::new(access::Sweep)))
            .route("/layer/{id}/ship", web::post().to(bare_ship).wrap(shipping()))
            .route("/layer/{id}/twice", web::post().to(ship).wrap(shipping()))
            .route("/layer/{id}/other", web::post().to(open).wrap(shipping()))
            .route("/layer/{id}/unspent", web::post().to(ship_in_transaction).wrap(shipping()))
            .configure(routes.config());
        config.app_data(depot.clone()).service(app.wrap(from_fn(observe)));
    }
}
