//! actix-web, beside actix-web-grants.

use std::collections::HashSet;
use std::hint::black_box;

use actix_web::dev::{Service, ServiceRequest};
use actix_web::http::StatusCode;
use actix_web::http::header::{HeaderMap, HeaderName, HeaderValue};
use actix_web::test::{TestRequest, init_service};
use actix_web::{App, HttpRequest, rt, web};
use actix_web_grants::GrantsMiddleware;
use permdock_actix::prelude::*;
use permdock_actix::{MemoryStore, Protect, install};

use super::{All, GRANTED, HEADER, REFUSED, REQUESTS, ROUNDS, Role, Subject, stats};
use crate::timing::race_for;

const NAME: HeaderName = HeaderName::from_static(HEADER);

struct State(PermDock<All>);

impl PermDockState for State {
    type Policy = All;

    fn permdock(&self) -> &PermDock<All> {
        &self.0
    }

    async fn subject(&self, request: &HttpRequest) -> Result<Subject, BoxError> {
        Ok(super::subject(header(request.headers())))
    }
}

async fn authorities(request: &ServiceRequest) -> Result<HashSet<Role>, actix_web::Error> {
    Ok(super::authorities(header(request.headers())))
}

fn header(headers: &HeaderMap) -> Option<&[u8]> {
    headers.get(NAME).map(HeaderValue::as_bytes)
}

async fn bare() -> &'static str {
    "ok"
}

#[protect(stats::Export)]
async fn protected() -> &'static str {
    "ok"
}

#[actix_web_grants::protect("Role::Admin", ty = "Role")]
async fn granted() -> &'static str {
    "ok"
}

pub fn run() -> crate::Result {
    let system = &rt::System::new();
    let state = web::Data::new(State(PermDock::new(MemoryStore::new())));

    // A macro, since each app has a type of its own.
    macro_rules! contender {
        ($app:expr, $handler:expr, $refusal:ident) => {{
            let app = system.block_on(init_service($app.route("/export", web::get().to($handler))));
            let send = async move |user| {
                let header = (NAME, HeaderValue::from_static(user));
                let request = TestRequest::with_uri("/export").insert_header(header).to_request();
                black_box(app.call(black_box(request)).await).expect("a response").status()
            };
            assert_eq!(system.block_on(send(REFUSED)), StatusCode::$refusal);
            move || {
                system.block_on(async {
                    for _ in 0..REQUESTS {
                        assert_eq!(send(GRANTED).await, StatusCode::OK);
                    }
                });
            }
        }};
    }
    let installed = || App::new().configure(install(state.clone()));
    let grants = GrantsMiddleware::with_extractor(authorities);
    let times = race_for(
        ROUNDS,
        REQUESTS,
        [
            &mut contender!(App::new(), bare, OK),
            &mut contender!(installed(), protected, FORBIDDEN),
            &mut contender!(installed().wrap(Protect::new(stats::Export)), bare, FORBIDDEN),
            &mut contender!(App::new().wrap(grants), granted, FORBIDDEN),
        ],
    );
    super::report("actix-web-grants", "middleware", times);
    Ok(())
}
