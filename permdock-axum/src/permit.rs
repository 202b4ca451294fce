//! The permit, and how a layer hands it to a handler.

use std::sync::{Arc, Mutex};

use axum::extract::FromRequestParts;
use axum::http::Extensions;
use axum::http::request::Parts;
use axum::response::Response;
use permdock_approvals::http::{Reply, misconfigured, no_permit};
use permdock_core::Permission;

use crate::exchange::{respond, whole_path};
use crate::guard::Refused;

permdock_approvals::http::define_permit!();

/// Extensions must be `Clone`, and a permit is not.
type Slot<P> = Arc<Mutex<Option<Permit<P>>>>;

impl<P: Permission> Permit<P>
where
    Self: Send,
{
    pub(crate) fn leave_in(self, extensions: &mut Extensions) {
        extensions.insert::<Slot<P>>(Arc::new(Mutex::new(Some(self))));
    }

    pub(crate) fn take_from(extensions: &mut Extensions) -> Option<Self> {
        extensions.remove::<Slot<P>>()?.lock().ok()?.take()
    }
}

/// Takes the permit that a [`ProtectLayer`](crate::ProtectLayer) left. Without one, answers 500.
impl<P: Permission, S: Sync> FromRequestParts<S> for Permit<P>
where
    Self: Send,
{
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        Self::take_from(&mut parts.extensions).ok_or_else(|| {
            respond(Reply::problem(
                *misconfigured(no_permit::<P>("ProtectLayer")),
                whole_path(parts),
            ))
        })
    }
}

/// Behind a layer, which has spent already, it only hands the permit on.
impl<P: Permission, S: Sync> FromRequestParts<S> for Unspent<P>
where
    Permit<P>: Send,
{
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        Permit::from_request_parts(parts, state).await.map(Permit::<P>::pass_on)
    }
}
