//! The one evaluator: the rules first, then the terms of what they grant.

use crate::call::Call;
use crate::features::may_object;
use crate::grant::Grant;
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
    outcome
}
