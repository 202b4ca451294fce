//! For the demo only: lets a browser be anyone, so that it can use the inbox.

use actix_web::HttpResponse;
use actix_web::http::header::{LOCATION, SET_COOKIE};
use actix_web::web::{Html, Path};
use payouts::demo;
use permdock_actix::prelude::*;

#[public]
pub(crate) async fn page() -> Html {
    Html::new(demo::SIGN_IN_PAGE)
}

#[public]
pub(crate) async fn submit(name: Path<String>) -> HttpResponse {
    HttpResponse::SeeOther()
        .insert_header((SET_COOKIE, demo::cookie(&name)))
        .insert_header((LOCATION, "/approvals"))
        .finish()
}
