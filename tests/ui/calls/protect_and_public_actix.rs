use permdock_actix::prelude::*;

#[protect(payouts::payout::List)]
#[public]
async fn list() -> String {
    String::new()
}
