use permdock_actix::prelude::*;

#[public]
async fn list(permit: Permit<payouts::payout::List>) -> String {
    format!("{permit:?}")
}
