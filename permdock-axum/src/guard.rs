//! The extractor for checks inside a handler.

use std::marker::PhantomData;
use std::sync::Arc;

use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use permdock_approvals::flow::{Commitment, Finishing, on_any_thread};
use permdock_approvals::http::{GuardRecord, GuardShare, Guarded, Held, Listed};
use permdock_core::Policy;

use crate::exchange::{Exchange, refuse};
use crate::protected::Answered;
use crate::state::PermDockState;

type Share = GuardShare<BodyDataStream>;

permdock_approvals::http::define_guard!(BodyDataStream);
permdock_approvals::http::define_refused!();

impl<S: PermDockState<Policy = V>, V: Policy<Principal: Send + Sync>> FromRequestParts<S>
    for Guard<V>
{
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refused> {
        let share = parts.extensions.get::<Share>().cloned();
        share.iter().for_each(|share| share.body.keep(state.permdock()));
        let mut exchange = Exchange { parts, body: &mut Body::empty(), state };
        Guarded::of(state.permdock(), &mut exchange, share).await.map(Self).map_err(Refused)
    }
}

/// Extracts `Rest`, with the body shared between it and the guard that it includes. `Inside` is the
/// `guard` list.
pub struct WithGuard<Rest, Inside> {
    /// The handler's parameters.
    pub rest: Rest,
    commitment: Commitment,
    record: Arc<GuardRecord>,
    inside: PhantomData<fn(Inside)>,
}

impl<Rest, Inside> WithGuard<Rest, Inside> {
    /// Runs the handler's body, to its end once the guard has spent an approval. A success is
    /// withheld if the body has not made the check that it owes.
    pub fn run<T: Held, Body: Future<Output: IntoResponse> + Send + 'static>(
        self,
        permit: T,
        handler: impl FnOnce(T, Rest) -> Body,
    ) -> impl Future<Output = Answered<Body::Output>> + Send {
        let Self { rest, commitment, record, .. } = self;
        record.note_approval(permit.request());
        let running = Finishing::new(commitment, on_any_thread, |_| handler(permit, rest));
        async move {
            let output = running.await;
            if record.is_settled::<T>() {
                return Answered::Left(output);
            }
            let response = output.into_response();
            Answered::Right(record.withhold(response.status().as_u16()).map_or(response, refuse))
        }
    }
}

/// Carries what axum infers.
pub struct Sharing<Via>(Via);

impl<S: Sync, Via, Rest: FromRequest<S, Via>, Inside: Listed> FromRequest<S, Sharing<Via>>
    for WithGuard<Rest, Inside>
{
    type Rejection = Rest::Rejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, Rest::Rejection> {
        let (mut parts, body) = request.into_parts();
        let share = Share::new::<Inside>(body.into_data_stream());
        parts.extensions.insert(share.clone());
        let Share { body, commitment, record } = share;
        let rest =
            Rest::from_request(Request::from_parts(parts, Body::from_stream(body)), state).await?;
        Ok(Self { rest, commitment, record, inside: PhantomData })
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        refuse(self.0)
    }
}
