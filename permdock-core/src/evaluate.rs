//! The one evaluator: the rules first, then the terms of what they grant, then the tenant's rules.

use crate::call::Call;
use crate::features::may_object;
use crate::grant::Grant;
use crate::tightening::applying;
use crate::vocabulary::Permission;
use crate::walk::{Observer, Outcome, walk};

#[inline(always)]
pub fn outcome<P: Permission>(call: Call<'_, P>) -> Outcome {
    evaluate(call, &mut ())
}

#[inline(always)]
pub(crate) fn evaluate<P: Permission>(call: Call<'_, P>, observer: &mut impl Observer) -> Outcome {
    let outcome = walk(call, observer);
    if const { may_object::<P>() }
        && outcome != Outcome::Denied
        && Grant::of(call).objection().is_some()
    {
        return Outcome::Denied;
    }
    if P::RULE_FIELDS.is_none() || outcome == Outcome::Denied {
        return outcome;
    }
    match applying(call) {
        Some(rules) if rules.is_empty() => outcome,
        Some(_) if call.subject.principal().is_some() => Outcome::ApprovalRequired,
        _ => Outcome::Denied,
    }
}
