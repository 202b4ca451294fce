use payouts::payout;
use permdock_actix::prelude::*;

type Releasing = Permit<payout::Release>;

#[protect(payout::Release)]
async fn release(payout: Releasing) -> String {
    payout.payee.clone()
}
