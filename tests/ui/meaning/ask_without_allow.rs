include!("../fixtures/payouts.rs");

#[policy]
fn rules() {
    ask(payout::Release).approval(human());
}
