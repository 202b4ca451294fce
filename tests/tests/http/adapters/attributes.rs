//! `#[protect]` beside other attributes, in either order.

use actix_web::web::Data;
use permdock_tests::lab::Lab;
use permdock_tests::{Framework, on_both};

use crate::adapters::routers::listed;

on_both! { every_order_still_denies }

/// The handlers whose attributes mean the same in both frameworks.
macro_rules! handlers {
    () => {
        #[protect(doc::Read)]
        #[tracing::instrument(skip(lab), fields(id = %doc.id))]
        async fn above_instrument(doc: Permit<doc::Read>, lab: State) -> String {
            lab.ran(doc.id.clone())
        }

        #[tracing::instrument(skip(lab), fields(id = %doc.id))]
        #[protect(doc::Read)]
        async fn below_instrument(doc: Permit<doc::Read>, lab: State) -> String {
            lab.ran(doc.id.clone())
        }

        #[protect(doc::Read)]
        #[utoipa::path(get, path = "/above-utoipa/{id}", responses((status = 200)))]
        async fn above_utoipa(doc: Permit<doc::Read>, lab: State) -> String {
            lab.ran(doc.id.clone())
        }

        #[utoipa::path(get, path = "/below-utoipa/{id}", responses((status = 200)))]
        #[protect(doc::Read)]
        async fn below_utoipa(doc: Permit<doc::Read>, lab: State) -> String {
            lab.ran(doc.id.clone())
        }

        #[derive(utoipa::OpenApi)]
        #[openapi(paths(above_utoipa, below_utoipa))]
        pub struct Api;

        fn common() -> Router {
            Router::new()
                .route("/above-instrument/{id}", get(above_instrument))
                .route("/below-instrument/{id}", get(below_instrument))
                .route("/above-utoipa/{id}", get(above_utoipa))
                .route("/below-utoipa/{id}", get(below_utoipa))
        }
    };
}

mod with_axum {
    use permdock_axum::prelude::*;
    use permdock_axum::routing::get;
    use permdock_tests::lab::on_axum::{Router, State};
    use permdock_tests::lab::{Lab, doc};

    handlers!();

    #[protect(doc::Read)]
    #[axum::debug_handler(state = Lab)]
    async fn above(doc: Permit<doc::Read>, lab: State) -> String {
        lab.ran(doc.id.clone())
    }

    #[axum::debug_handler(state = Lab)]
    #[protect(doc::Read)]
    async fn below(doc: Permit<doc::Read>, lab: State) -> String {
        lab.ran(doc.id.clone())
    }

    pub fn routes() -> Router {
        common().route("/above-own/{id}", get(above)).route("/below-own/{id}", get(below))
    }
}

mod with_actix {
    use permdock_actix::prelude::*;
    use permdock_actix::routing::get;
    use permdock_tests::lab::on_actix::{Router, State};
    use permdock_tests::lab::{doc, job};

    handlers!();

    #[protect(doc::Read)]
    #[actix_web::get("/above-own/{id}")]
    async fn above(doc: Permit<doc::Read>, lab: State) -> String {
        lab.ran(doc.id.clone())
    }

    /// This order cannot be declared to the checked router, so it goes into the `App`.
    #[actix_web::get("/below-own/{id}")]
    #[protect(doc::Read)]
    pub async fn below(doc: Permit<doc::Read>, lab: State) -> String {
        lab.ran(doc.id.clone())
    }

    #[protect(job::Purge)]
    #[actix_web::route("/jobs", method = "PUT", method = "DELETE")]
    async fn several() -> &'static str {
        "purged"
    }

    #[public]
    #[actix_web::post("/ping")]
    async fn ping() -> &'static str {
        "pong"
    }

    pub fn routes() -> Router {
        common().service(above).nest("/v1", Router::new().service(several).service(ping))
    }
}

async fn every_order_still_denies(framework: Framework) {
    let lab = Lab::new(|builder| builder);
    let routes = with_actix::routes().with_state(Data::new(lab.clone())).unwrap();
    let app =
        framework.serve(with_axum::routes().with_state(lab.clone()).unwrap(), move |config| {
            config.configure(routes.config()).service(with_actix::below);
        });
    for order in ["above", "below"] {
        // Each framework's own attribute: `#[debug_handler]` or `#[get]`.
        for attribute in ["instrument", "utoipa", "own"] {
            let path = format!("/{order}-{attribute}/1");
            app.get(&path).await.blank(401);
            app.get(&path).by("idle-agent").await.denied("no-delegation");
            assert_eq!(app.get(&path).by("victor").await.expect(200).text, "1");
        }
    }
    assert_eq!(lab.runs(), 6);
}

#[test]
fn utoipa_still_documents_both_orders() {
    use utoipa::OpenApi;

    for api in [with_axum::Api::openapi(), with_actix::Api::openapi()] {
        let paths: Vec<_> = api.paths.paths.keys().collect();
        assert_eq!(paths, ["/above-utoipa/{id}", "/below-utoipa/{id}"]);
    }
}

#[test]
fn route_attributes_reach_the_manifest() {
    let expected = [
        "GET /above-own/{id} doc.read",
        "PUT /v1/jobs job.purge",
        "DELETE /v1/jobs job.purge",
        "POST /v1/ping public",
    ];
    assert_eq!(listed(with_actix::routes().manifest())[4..], expected);
}
