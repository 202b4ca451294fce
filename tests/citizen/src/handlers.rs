//! Handlers beside other attributes, through renamed adapters.
#![allow(clippy::unused_async, reason = "a handler is async whether or not it waits")]

/// The axum handlers.
#[allow(unreachable_pub, reason = "`debug_handler` copies a handler into a function")]
pub mod on_axum {
    use axum::extract::Path;
    use payouts::payout;
    use pd_axum::prelude::*;

    /// Both attributes below.
    #[protect(payout::Read)]
    #[axum::debug_handler]
    #[tracing::instrument(skip(r#ref))]
    pub async fn below(r#ref: Permit<payout::Read>, Path(id): Path<i64>) -> String {
        format!("{id} {}", r#ref.payee)
    }

    /// Both attributes above.
    #[axum::debug_handler]
    #[tracing::instrument(skip_all)]
    #[protect(payout::Update)]
    pub async fn above(payout: Permit<payout::Update>, mut body: String) -> String {
        body.push_str(&payout.payee);
        body
    }

    /// No parameters.
    #[public]
    #[axum::debug_handler]
    pub async fn r#loop() {}

    /// Its value is coerced to its return type.
    #[protect(payout::List)]
    pub async fn coerced() -> Result<axum::Json<Box<[u8]>>, &'static [u8]> {
        #![allow(unused_variables, reason = "an inner attribute must still apply")]
        let unused = ();
        if std::env::args().len() > 1 {
            return Err(b"no");
        }
        Ok(axum::Json(Box::new([1, 2])))
    }

    /// Its return type is opaque, and `?` must still know what to convert into.
    #[protect(payout::List)]
    pub async fn opaque(body: String) -> Result<impl axum::response::IntoResponse, String> {
        Ok(body.strip_prefix('#').ok_or("no")?.to_owned())
    }

    /// Handlers as associated functions.
    #[derive(Debug)]
    pub struct Controller;

    impl Controller {
        const GREETING: &'static str = "hello";

        /// Uses `Self`.
        #[protect(payout::List)]
        pub async fn list() -> &'static str {
            Self::GREETING
        }
    }
}

/// The actix-web handlers.
pub mod on_actix {
    use actix_web::{get, route, web};
    use payouts::payout;
    use pd_actix::prelude::*;

    /// A route attribute below.
    #[protect(payout::Read)]
    #[get("/payouts/{id}")]
    #[tracing::instrument(skip(r#ref))]
    async fn read(r#ref: Permit<payout::Read>, id: web::Path<i64>) -> String {
        format!("{id} {}", r#ref.payee)
    }

    /// Several methods.
    #[public]
    #[route("/loop", method = "GET", method = "POST")]
    async fn ping() -> &'static str {
        "ok"
    }

    /// A raw name.
    #[tracing::instrument]
    #[protect(payout::List)]
    pub async fn r#loop() -> &'static str {
        "ok"
    }

    #[test]
    fn route_attributes_reach_the_manifest() {
        let router = pd_actix::Router::new().service(read).service(ping);
        let declared: Vec<_> =
            router.manifest().iter().map(|route| (route.method, route.path.as_str())).collect();
        assert_eq!(declared, [("GET", "/payouts/{id}"), ("GET", "/loop"), ("POST", "/loop")]);
    }
}
