use payouts::{All, Subject, payout};
use permdock_axum::prelude::*;
use permdock_axum::{Router, routing::get};

include!("../fixtures/axum_state.rs");

impl axum::extract::FromRef<App> for payouts::Db {
    fn from_ref(_: &App) -> Self {
        unreachable!()
    }
}

#[protect(payout::List)]
async fn release(payout: Permit<payout::Release>) -> String {
    payout.payee.clone()
}

fn main() {
    let _ = Router::<App>::new().route("/{id}", get(release));
}
