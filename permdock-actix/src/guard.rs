//! The extractor for checks inside a handler.

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use permdock_approvals::http::{Guarded, Tape};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::reply::Refused;
use crate::state::{LocalBoxFuture, installed};

type SharedBody = Tape<Payload>;

permdock_approvals::http::define_guard!(SharedBody);

impl<V: Policy> FromRequest for Guard<V> {
    type Error = Refused;
    type Future = LocalBoxFuture<'static, Result<Self, Refused>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        // Not in the future below, which may be polled after another extractor has read the body.
        let body = request.extensions().get::<SharedBody>().cloned();
        if let (Some(body), Ok(state)) = (&body, installed::<V>(request)) {
            body.keep(state.handle());
        }
        let request = request.clone();
        Box::pin(async move {
            let mut payload = Payload::None;
            let mut wired = Exchange { request: &request, payload: &mut payload }.wired::<V>()?;
            Guarded::of(wired.state.handle(), &mut wired, body).await.map(Self).map_err(Refused)
        })
    }
}

/// Extracts `Rest`, with the body shared between it and the guard that it includes.
pub struct WithGuard<Rest>(pub Rest);

impl<Rest: FromRequest + 'static> FromRequest for WithGuard<Rest> {
    type Error = Rest::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Rest::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let body = Tape::new(payload.take());
        *payload = Payload::Stream { payload: Box::pin(body.clone()) };
        request.extensions_mut().insert(body);
        let rest = Rest::from_request(request, payload);
        // The request outlives its handler, and must not keep the copy.
        request.extensions_mut().remove::<SharedBody>();
        Box::pin(async { rest.await.map(Self) })
    }
}
