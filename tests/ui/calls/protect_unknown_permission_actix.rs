use payouts::payout;
use permdock_actix::prelude::*;
use permdock_actix::{Router, routing::get};

#[protect(payout::Lsit)]
async fn list() -> String {
    String::new()
}

fn main() {
    let _ = Router::new().route("/", get(list));
}
