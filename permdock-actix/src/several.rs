//! The parameter of a handler whose `#[protect]` names several rows.

use std::future::{Ready, ready};
use std::marker::PhantomData;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest, Responder};
use permdock_approvals::flow::{Commitment, Finishing, on_this_thread};
use permdock_approvals::http::{AllRows, Entries, Joint, Opened};
use permdock_core::Policy;

use crate::exchange::{Exchange, Wired};
use crate::protected::{Answered, rejection, succeeded};
use crate::reply::Refused;

/// A call with the checks `E`. `Inside` is the `guard` list.
pub struct Several<E, Rest, Inside> {
    request: HttpRequest,
    payload: Payload,
    handler: PhantomData<fn(E, Rest, Inside)>,
}

impl<E, Rest, Inside> FromRequest for Several<E, Rest, Inside> {
    type Error = actix_web::Error;
    type Future = Ready<Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        ready(Ok(Self { request: request.clone(), payload: payload.take(), handler: PhantomData }))
    }
}

impl<E: Joint<Policy: Policy<Principal: Send + Sync>>, Rest: FromRequest + 'static, Inside>
    Several<E, Rest, Inside>
{
    /// Checks the call, extracts the other parameters, spends, and runs the handler's body.
    pub async fn serve<States, R: AllRows<E::Policy>, Body: Future<Output: Responder> + 'static>(
        self,
        rows: R,
        handler: impl FnOnce(R::Permits, Rest) -> Body + 'static,
    ) -> Answered<Body::Output>
    where
        E: for<'a> Entries<Wired<'a, <E as Joint>::Policy>, States>,
    {
        let Self { request, mut payload, .. } = self;
        let serving = async {
            let mut wired =
                Exchange { request: &request, payload: &mut payload }.wired::<E::Policy>()?;
            let opened = Opened::of::<E, _, States>(wired.state.handle(), &mut wired).await;
            let ready = opened.map_err(Refused)?.check(rows).await.map_err(Refused)?;
            let rest = Rest::from_request(&request, &mut payload).await.map_err(Into::into)?;
            let request = request.clone();
            let handler = async move |permits| {
                handler(permits, rest).await.respond_to(&request).map_into_boxed_body()
            };
            let running = |commitment| ready.run(commitment, handler, succeeded);
            let ran = Finishing::new(Commitment::default(), on_this_thread, running).await;
            Ok::<_, actix_web::Error>(ran.map_err(Refused)?)
        };
        serving.await.map_or_else(rejection, |response| Answered::Response(Box::new(response)))
    }
}
