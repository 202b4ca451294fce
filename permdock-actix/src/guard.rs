//! The extractor for checks inside a handler.

use std::marker::PhantomData;
use std::sync::Arc;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest, Responder};
use permdock_approvals::flow::{Commitment, Finishing, on_this_thread};
use permdock_approvals::http::{GuardRecord, GuardShare, Guarded, Held, Listed};
use permdock_core::Policy;

use crate::exchange::Exchange;
use crate::protected::Answered;
use crate::reply::{Refused, response};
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

/// Extracts `Rest`, with the body shared between it and the guard that it includes. `Inside` is the
/// `guard` list.
pub struct WithGuard<Rest, Inside> {
    /// The handler's parameters.
    pub rest: Rest,
    commitment: Commitment,
    record: Arc<GuardRecord>,
    request: HttpRequest,
    inside: PhantomData<fn(Inside)>,
}

impl<Rest, Inside> WithGuard<Rest, Inside> {
    /// Runs the handler's body, to its end once the guard has spent an approval. A success is
    /// withheld if the body has not made the check that it owes.
    pub async fn run<T: Held, Body: Future<Output: Responder> + 'static>(
        self,
        permit: T,
        handler: impl FnOnce(T, Rest) -> Body,
    ) -> Answered<Body::Output> {
        let Self { rest, commitment, record, request, .. } = self;
        record.note_approval(permit.request());
        let output = Finishing::new(commitment, on_this_thread, |_| handler(permit, rest)).await;
        if record.is_settled::<T>() {
            return Answered::Returned(output);
        }
        let answer = output.respond_to(&request).map_into_boxed_body();
        let withheld = record.withhold(answer.status().as_u16());
        Answered::Response(Box::new(withheld.map_or(answer, |withheld| response(&withheld.reply))))
    }
}

impl<Rest: FromRequest + 'static, Inside: Listed + 'static> FromRequest
    for WithGuard<Rest, Inside>
{
    type Error = Rest::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Rest::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let share = Share::new::<Inside>(payload.take());
        let Share { body, commitment, record } = share.clone();
        *payload = Payload::Stream { payload: Box::pin(body) };
        request.extensions_mut().insert(share);
        let rest = Rest::from_request(request, payload);
        // The request outlives its handler, and must not keep the copy.
        request.extensions_mut().remove::<Share>();
        let request = request.clone();
        Box::pin(async {
            Ok(Self { rest: rest.await?, commitment, record, request, inside: PhantomData })
        })
    }
}
