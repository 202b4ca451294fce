include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    allow(payout::Release);
    ask(payout::Release).approval(human());
}
