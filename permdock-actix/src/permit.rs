//! The permit, and how the middleware hands it to a handler.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use permdock_approvals::http::no_permit;
use permdock_core::Permission;

use crate::reply::Refused;

permdock_approvals::http::define_permit!();

/// Takes the permit that [`Protect`](crate::Protect) left. Without one, answers 500.
impl<P: Permission> FromRequest for Permit<P> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let permit = request.extensions_mut().remove();
        ready(
            permit.ok_or_else(|| Refused::misconfigured(no_permit::<P>("Protect"), request).into()),
        )
    }
}
