//! The permit, and how a layer hands it to a handler.

use std::sync::{Arc, Mutex};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use permdock_approvals::http::{Left, PermitFor, Responder, no_permit};
use permdock_core::Permission;

use crate::exchange::{refuse, whole_path};
use crate::guard::Refused;

permdock_approvals::http::define_permit!();

/// Extensions must be `Clone`, and a permit is not.
pub(crate) type Slot<P> = Arc<Mutex<Option<Left<P>>>>;

pub(crate) fn take_left<P: Permission>(parts: &mut Parts) -> Option<Left<P>>
where
    Left<P>: Send,
{
    parts.extensions.remove::<Slot<P>>()?.lock().ok()?.take()
}

#[allow(clippy::result_large_err, reason = "it is the extractors' rejection")]
fn left_by_layer<P: Permission, T: PermitFor<P>>(parts: &mut Parts) -> Result<T, Response>
where
    Left<P>: Send,
{
    let (left, path) = (take_left::<P>(parts), whole_path(parts));
    let unchecked = || Responder::at(path).refuse(no_permit::<P>("ProtectLayer").into());
    left.ok_or_else(unchecked).and_then(|left| left.into_permit(path)).map_err(refuse)
}

/// Takes the permit that a [`ProtectLayer`](crate::ProtectLayer) left. Without one, answers 500.
impl<P: Permission, S: Sync> FromRequestParts<S> for Permit<P>
where
    Left<P>: Send,
{
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        left_by_layer::<P, Self>(parts)
    }
}

/// Only `#[protect]` can leave a call unspent. Behind a layer that spends, this answers 500, and
/// the layer gives the approval back.
impl<P: Permission, S: Sync> FromRequestParts<S> for Unspent<P>
where
    Left<P>: Send,
{
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        left_by_layer::<P, Self>(parts)
    }
}
