use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

#[protect(payouts::payout::List)]
async fn export() -> &'static str {
    "everything"
}

fn main() {
    let _ = Router::<()>::new().route("/export", get(export));
}
