//! For the demo only: lets a browser be anyone, so that it can use the inbox.

use axum::extract::Path;
use axum::http::header::SET_COOKIE;
use axum::response::{Html, IntoResponse, Redirect};
use payouts::demo;
use permdock_axum::prelude::*;

#[public]
pub(crate) async fn page() -> Html<&'static str> {
    Html(demo::SIGN_IN_PAGE)
}

#[public]
pub(crate) async fn submit(Path(name): Path<String>) -> impl IntoResponse {
    ([(SET_COOKIE, demo::cookie(&name))], Redirect::to("/approvals"))
}
