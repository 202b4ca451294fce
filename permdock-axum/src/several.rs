//! The extractor of a handler whose `#[protect]` names several rows.

use std::marker::PhantomData;
use std::pin::Pin;

use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::flow::{Commitment, Finishing, on_any_thread};
use permdock_approvals::http::{AllRows, Entries, Joint, Opened};
use permdock_core::Policy;

use crate::exchange::{Exchange, refuse};
use crate::protected::{Answered, Inferred, succeeded};
use crate::state::PermDockState;

/// A call with the checks `E`, whose rows have yet to be loaded. `Inside` is the `guard` list.
pub struct Several<E: Joint, Rest, Inside> {
    opened: Opened<E::Policy>,
    /// Extracts the handler's other parameters, once it is polled.
    rest: Pin<Box<dyn Future<Output = Result<Rest, Response>> + Send>>,
    inside: PhantomData<fn(Inside)>,
}

impl<S, E, Rest, Inside, States, Via> FromRequest<S, Inferred<States, Via>>
    for Several<E, Rest, Inside>
where
    S: PermDockState + Clone,
    E: for<'a> Entries<Exchange<'a, S>, States> + Joint<Policy = S::Policy>,
    Rest: FromRequest<S, Via> + 'static,
    Via: 'static,
{
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let (mut parts, mut body) = request.into_parts();
        let mut exchange = Exchange { parts: &mut parts, body: &mut body, state };
        let opened =
            Opened::of::<E, _, States>(state.permdock(), &mut exchange).await.map_err(refuse)?;
        let (request, state) = (Request::from_parts(parts, body), state.clone());
        let rest = async move {
            Rest::from_request(request, &state).await.map_err(IntoResponse::into_response)
        };
        Ok(Self { opened, rest: Box::pin(rest), inside: PhantomData })
    }
}

impl<E: Joint<Policy: Policy<Principal: Send + Sync>>, Rest: Send + 'static, Inside>
    Several<E, Rest, Inside>
{
    /// Checks the call, extracts the other parameters, spends, and runs the handler's body.
    pub fn serve<R: AllRows<E::Policy>, Body: Future<Output: IntoResponse> + Send + 'static>(
        self,
        rows: R,
        handler: impl FnOnce(R::Permits, Rest) -> Body + Send + 'static,
    ) -> impl Future<Output = Answered<Body::Output>> + Send {
        let Self { opened, rest, .. } = self;
        let serving = async move {
            let ready = opened.check(rows).await.map_err(refuse)?;
            let rest = rest.await?;
            let handler = move |permits| {
                let running = handler(permits, rest);
                async { running.await.into_response() }
            };
            let running = |commitment| ready.run(commitment, handler, succeeded);
            Finishing::new(Commitment::default(), on_any_thread, running).await.map_err(refuse)
        };
        async { Answered::Right(serving.await.unwrap_or_else(|refusal| refusal)) }
    }
}
