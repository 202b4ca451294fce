//! Who may read the history.

use permdock_core::engine::{Call, Evaluation, HeldRoles, OnCollection, Outcome};
use permdock_core::{Denial, Permission, Policy, Reason, Subject};

use super::refusal::{Denied, RequestError};

/// Says whether a subject may read the history, at a time given in Unix seconds.
pub(super) type Auditors<V> = fn(&Subject<V>, i64) -> Result<(), RequestError>;

pub(super) fn holders_of<P: Permission<Shape = OnCollection, Input = ()>>(
    subject: &Subject<P::Policy>,
    now: i64,
) -> Result<(), RequestError> {
    let call = Call::<P>::bare(subject, || now).with(());
    // A history belongs to a tenant, so the caller needs one even if the permission has no tenant.
    let has_tenant = subject
        .identity()
        .is_some_and(|identity| identity.tenant.is_some() == P::Policy::MULTI_TENANT);
    let evaluation = Evaluation::of(call);
    let denial = match evaluation.outcome {
        Outcome::Granted if has_tenant && HeldRoles::of(subject, call.place()).member => {
            return Ok(());
        }
        Outcome::Granted => Some(Denial::new(Reason::NoMembership, None)),
        Outcome::ApprovalRequired => Some(Denial::new(Reason::Approval, None)),
        Outcome::Denied => None,
    };
    Err(RequestError::Denied(Denied::new(evaluation.refused(denial), None, false, now)))
}
