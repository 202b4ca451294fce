//! The extractor for checks inside a handler.

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest};
use permdock_approvals::http::Guarded;
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::reply::Refused;
use crate::state::LocalBoxFuture;

permdock_approvals::http::define_guard!();

impl<V: Policy> FromRequest for Guard<V> {
    type Error = Refused;
    type Future = LocalBoxFuture<'static, Result<Self, Refused>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move {
            let mut payload = Payload::None;
            let mut wired = Exchange { request: &request, payload: &mut payload }.wired::<V>()?;
            Guarded::of(wired.state.handle(), &mut wired).await.map(Self).map_err(Refused)
        })
    }
}
