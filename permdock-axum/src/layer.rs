//! The same check as `#[protect]`, as a tower layer.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{MatchedPath, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::BoxError;
use permdock_approvals::http::{Layered, Reply, misconfigured};
use tower::{Layer, Service};

use crate::exchange::{respond, whole_path};
use crate::permit::Permit;
use crate::protected::Enforceable;
use crate::state::PermDockState;

/// Enforces one permission on a route, a whole router or any tower service.
///
/// Behind it, a handler may take a [`Permit<P>`]. Add it with `route_layer`, so that an unknown
/// path stays a 404. As with every axum layer, routes that are added later are not covered.
///
/// If `P` can ask for approval, no check of another permission may be behind it.
pub struct ProtectLayer<S, P, State> {
    state: S,
    layered: Layered,
    permission: PhantomData<fn() -> (P, State)>,
}

impl<S: PermDockState, P: Enforceable<S, State>, State> ProtectLayer<S, P, State> {
    /// `state` holds the handle, and whatever the row's loader takes.
    pub fn new(state: S, _permission: P) -> Self {
        Self { state, layered: Layered::of::<P>(), permission: PhantomData }
    }
}

impl<S: Clone, P, State> Clone for ProtectLayer<S, P, State> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            layered: self.layered.announce(),
            permission: PhantomData,
        }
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
    Permit<P>: Send,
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
        let (state, (mut parts, mut body)) =
            (self.layer.state.clone(), request.map(Body::new).into_parts());
        Box::pin(async move {
            let route = || Some(parts.extensions.get::<MatchedPath>()?.as_str().to_owned());
            let mark = match state.permdock().enter_layer(const { Layered::of::<P>() }, route) {
                Ok(mark) => mark,
                Err(error) => {
                    return Ok(respond(Reply::problem(*misconfigured(error), whole_path(&parts))));
                }
            };
            match P::enforce::<Permit<P>>(&mut parts, &mut body, &state).await {
                Ok(permit) => permit.leave_in(&mut parts.extensions),
                Err(refusal) => return Ok(respond(*refusal)),
            }
            if let Some(mark) = mark {
                parts.extensions.insert(mark);
            }
            inner.call(Request::from_parts(parts, body)).await.map(IntoResponse::into_response)
        })
    }
}
