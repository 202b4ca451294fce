use payouts::{Refund, Subject, payout};

pub fn may_read(subject: &Subject, refund: &Refund) -> bool {
    subject.can(payout::Read, refund)
}
