//! The permit, and how the middleware hands it to a handler.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use permdock_approvals::http::{Left, no_permit};
use permdock_core::Permission;

use crate::reply::Refused;

permdock_approvals::http::define_permit!();

/// Takes the permit that [`Protect`](crate::Protect) left. Without one, answers 500.
impl<P: Permission> FromRequest for Permit<P> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let left = request.extensions_mut().remove::<Left<P>>();
        let permit = match left {
            Some(left) => left.into_permit(request.path()).map_err(Refused),
            None => Err(Refused::misconfigured(no_permit::<P>("Protect"), request)),
        };
        ready(permit.map_err(Into::into))
    }
}
