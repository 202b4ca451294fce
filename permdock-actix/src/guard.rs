//! The extractor for checks inside a handler.

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use permdock_approvals::flow::{Commitment, Finishing, on_this_thread};
use permdock_approvals::http::{GuardShare, Guarded};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::reply::Refused;
use crate::state::{LocalBoxFuture, installed};

type Share = GuardShare<Payload>;

permdock_approvals::http::define_guard!(Payload);

impl<V: Policy> FromRequest for Guard<V> {
    type Error = Refused;
    type Future = LocalBoxFuture<'static, Result<Self, Refused>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        // Not in the future below, which may be polled after another extractor has read the body.
        let share = request.extensions().get::<Share>().cloned();
        if let (Some(share), Ok(state)) = (&share, installed::<V>(request)) {
            share.body.keep(state.handle());
        }
        let request = request.clone();
        Box::pin(async move {
            let mut payload = Payload::None;
            let mut wired = Exchange { request: &request, payload: &mut payload }.wired::<V>()?;
            Guarded::of(wired.state.handle(), &mut wired, share).await.map(Self).map_err(Refused)
        })
    }
}

/// Extracts `Rest`, with the body shared between it and the guard that it includes.
pub struct WithGuard<Rest> {
    /// The handler's parameters.
    pub rest: Rest,
    commitment: Commitment,
}

impl<Rest> WithGuard<Rest> {
    /// Runs the handler's body, to its end once the guard has spent an approval.
    pub fn run<T, Body: Future + 'static>(
        self,
        permit: T,
        handler: impl FnOnce(T, Rest) -> Body,
    ) -> Finishing<Body> {
        Finishing::new(self.commitment, on_this_thread, |_| handler(permit, self.rest))
    }
}

impl<Rest: FromRequest + 'static> FromRequest for WithGuard<Rest> {
    type Error = Rest::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Rest::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let share = Share::new(payload.take());
        let Share { body, commitment } = share.clone();
        *payload = Payload::Stream { payload: Box::pin(body) };
        request.extensions_mut().insert(share);
        let rest = Rest::from_request(request, payload);
        // The request outlives its handler, and must not keep the copy.
        request.extensions_mut().remove::<Share>();
        Box::pin(async { Ok(Self { rest: rest.await?, commitment }) })
    }
}
