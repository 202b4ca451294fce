use permdock_axum::prelude::*;

#[axum::debug_handler]
#[protect(payouts::payout::List)]
async fn export() -> &'static str {
    "everything"
}
