use permdock_actix::prelude::*;

pub fn forge() -> Permit<payouts::payout::List> {
    Permit(())
}
