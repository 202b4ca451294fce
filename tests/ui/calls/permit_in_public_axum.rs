use permdock_axum::prelude::*;

#[public]
async fn list(permit: Permit<payouts::payout::List>) -> String {
    format!("{permit:?}")
}
