use payouts::{All, Subject, payout};
use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

include!("../fixtures/axum_state.rs");

#[protect(payout::Lsit)]
async fn list() -> String {
    String::new()
}

fn main() {
    let _ = Router::<App>::new().route("/", get(list));
}
