use permdock_axum::prelude::*;

pub fn forge() -> Permit<payouts::payout::List> {
    Permit(())
}
