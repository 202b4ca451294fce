use payouts::{Subject, payout};

fn main() {
    let _ = Subject::anonymous().can(payout::All, ());
}
