use payouts::payout;
use permdock_actix::prelude::*;
use permdock_actix::{Router, routing::get};

#[protect(payout::List)]
async fn release(payout: Permit<payout::Release>) -> String {
    payout.payee.clone()
}

fn main() {
    let _ = Router::new().route("/{id}", get(release));
}
