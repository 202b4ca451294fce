use permdock_axum::prelude::*;

#[protect(payouts::payout::List)]
#[public]
async fn list() -> String {
    String::new()
}
