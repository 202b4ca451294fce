//! The depot on axum.

#[allow(clippy::duplicate_mod, reason = "one text is compiled against each adapter")]
#[path = "handlers.rs"]
pub mod handlers;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Response, Result};
use permdock_axum::prelude::*;
use permdock_axum::routing::post;
use permdock_axum::{ProtectLayer, approval_routes};

use super::depot::{All, Depot, Subject, access, parcel};
use super::socket::{HELD_BACK, counting_stalls};

type Router = permdock_axum::Router<Depot>;
type State = axum::extract::State<Depot>;
type Statused = (StatusCode, String);

fn statused(status: u16, text: String) -> Statused {
    (StatusCode::from_u16(status).unwrap(), text)
}

impl PermDockState for Depot {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.permdock
    }

    async fn subject(&self, request: &mut Parts) -> Result<Subject, BoxError> {
        let header = |name| request.headers.get(name).map(AsRef::as_ref);
        Ok(Depot::caller(header("authorization"), header("x-emergency")))
    }
}

/// Takes an `Unspent` with no macro to leave it one.
async fn bare_unspent(_call: Unspent<parcel::Ship>, depot: State) -> String {
    depot.work(None, &depot.parcel()).await
}

async fn observe(depot: State, mut request: Request, next: Next) -> Response {
    if request.headers().contains_key(HELD_BACK) {
        request =
            request.map(|body| Body::from_stream(counting_stalls(&depot, body.into_data_stream())));
    }
    let _ended = depot.on_drop(|seen| seen.ended += 1);
    next.run(request).await
}

pub fn app(depot: &Depot) -> axum::Router {
    use axum::routing::post;
    use handlers::*;

    let shipping = || ProtectLayer::new(depot.clone(), parcel::Ship);
    axum::Router::new()
        .route(
            "/layer/{id}/note",
            post(bare_note).route_layer(ProtectLayer::new(depot.clone(), parcel::Note)),
        )
        .route(
            "/layer/{id}/weigh",
            post(bare_weigh).route_layer(ProtectLayer::new(depot.clone(), parcel::Weigh)),
        )
        .route(
            "/layer/sweep",
            post(bare_sweep).route_layer(ProtectLayer::new(depot.clone(), access::Sweep)),
        )
        .route("/layer/{id}/ship", post(bare_ship).route_layer(shipping()))
        .route("/layer/{id}/twice", post(ship).route_layer(shipping()))
        .route("/layer/{id}/other", post(open).route_layer(shipping()))
        .route("/layer/{id}/unspent", post(ship_in_transaction).route_layer(shipping()))
        .route("/layer/{id}/bare-unspent", post(bare_unspent).route_layer(shipping()))
        .with_state(depot.clone())
        .merge(routes().with_state(depot.clone()).unwrap())
        .layer(from_fn_with_state(depot.clone(), observe))
}
