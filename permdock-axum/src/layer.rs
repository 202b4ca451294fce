//! The same check as `#[protect]`, as a tower layer.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{MatchedPath, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::BoxError;
use permdock_approvals::flow::{Commitment, Fetch, Finishing, may_spend, on_any_thread};
use permdock_approvals::http::{DeserializeOwned, Entered, Loaded, enter_layer};
use permdock_core::Permission;
use tower::{Layer, Service};

use crate::exchange::{Exchange, refuse};
use crate::permit::Slot;
use crate::protected::Enforceable;
use crate::state::PermDockState;
use crate::watched::watched;

/// Enforces one permission on a route, a whole router or any tower service.
///
/// Behind it, a handler may take a [`Permit<P>`](crate::Permit). Add it with `route_layer`, so that an unknown
/// path stays a 404. As with every axum layer, routes that are added later are not covered.
///
/// If `P` can ask for approval, no check of another permission may be behind it.
pub struct ProtectLayer<S, P, State> {
    state: S,
    permission: PhantomData<fn() -> (P, State)>,
}

impl<S: PermDockState, P: Enforceable<S, State>, State> ProtectLayer<S, P, State> {
    /// `state` holds the handle, and whatever the row's loader takes.
    pub fn new(state: S, _permission: P) -> Self {
        Self { state, permission: PhantomData }
    }
}

impl<S: Clone, P, State> Clone for ProtectLayer<S, P, State> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), permission: PhantomData }
    }
}

impl<S, P, State> fmt::Debug for ProtectLayer<S, P, State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ProtectLayer").field(&std::any::type_name::<P>()).finish()
    }
}

impl<Inner, S: Clone, P, State> Layer<Inner> for ProtectLayer<S, P, State> {
    type Service = Protect<Inner, S, P, State>;

    fn layer(&self, inner: Inner) -> Self::Service {
        Protect { inner, layer: self.clone() }
    }
}

/// The service of a [`ProtectLayer`]. The checked router accepts it as declared.
#[derive(Debug)]
pub struct Protect<Inner, S, P, State> {
    inner: Inner,
    layer: ProtectLayer<S, P, State>,
}

impl<Inner: Clone, S: Clone, P, State> Clone for Protect<Inner, S, P, State> {
    fn clone(&self) -> Self {
        self.layer.layer(self.inner.clone())
    }
}

impl<Inner, S, P, State, B> Service<Request<B>> for Protect<Inner, S, P, State>
where
    Inner: Service<Request, Response: IntoResponse, Future: Send> + Clone + Send + 'static,
    S: PermDockState + Clone,
    P: Enforceable<S, State>,
    State: 'static,
    B: HttpBody<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Inner::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Response, Inner::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Inner::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        // The instance that was polled is the one that is ready, so the clone stays behind.
        let clone = self.inner.clone();
        let mut inner = std::mem::replace(&mut self.inner, clone);
        let inner = move |request| {
            let answering = inner.call(request);
            async { answering.await.map(IntoResponse::into_response) }
        };
        let (request, state) = (request.map(Body::new), self.layer.state.clone());
        match const { may_spend::<P>() } {
            true => Box::pin(Finishing::new(Commitment::default(), on_any_thread, |commitment| {
                P::around(request, state, Some(commitment), inner)
            })),
            false => Box::pin(P::around(request, state, None, inner)),
        }
    }
}

pub(crate) fn pass_through<P, S, State, Inner, Error>(
    request: Request,
    state: S,
    commitment: Option<Commitment>,
    inner: impl FnOnce(Request) -> Inner,
) -> impl Future<Output = Result<Response, Error>>
where
    S: PermDockState,
    P: Permission<Policy = S::Policy, Row: Sync, Input: DeserializeOwned + Send + Sync>,
    P::Shape: for<'a> Fetch<P, Exchange<'a, S>, State>,
    Loaded<P>: Send + Sync,
    Inner: Future<Output = Result<Response, Error>>,
{
    let (mut parts, mut body) = request.into_parts();
    async move {
        let (permdock, mut exit) = (state.permdock(), None);
        // Unless a layer further out has checked the same permission, and spent it.
        if !(const { may_spend::<P>() } && parts.extensions.get::<Slot<P>>().is_some()) {
            let mut exchange = Exchange { parts: &mut parts, body: &mut body, state: &state };
            let route = |exchange: &Exchange<'_, S>| {
                Some(exchange.parts.extensions.get::<MatchedPath>()?.as_str().to_owned())
            };
            let left = match enter_layer::<P, _, State>(permdock, &mut exchange, route).await {
                Ok(Entered::Plain(left)) => left,
                Ok(Entered::Involved(mut call)) => {
                    if let Some(watch) = call.watch(permdock) {
                        body = watched(body, watch);
                    }
                    match call.spend(permdock, commitment.as_ref()).await {
                        Ok((left, duties)) => {
                            exit = Some(duties);
                            left
                        }
                        Err(reply) => return Ok(refuse(reply)),
                    }
                }
                Err(reply) => return Ok(refuse(reply)),
            };
            if let Some(mark) = left.mark() {
                parts.extensions.insert(mark);
            }
            parts.extensions.insert::<Slot<P>>(Arc::new(Mutex::new(Some(left))));
        }
        let answer = inner(Request::from_parts(parts, body)).await;
        let Some(exit) = exit else {
            return answer;
        };
        let response = answer?;
        Ok(exit.leave(response.status().as_u16()).await.map_or(response, refuse))
    }
}
