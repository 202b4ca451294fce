//! The extractor that `#[protect]` folds a handler's parameters into.

use std::marker::PhantomData;

use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::http::{DeserializeOwned, Fetch, Loaded, PermitFor, authorize, may_ask};
use permdock_core::Permission;

use crate::exchange::{AnyState, Exchange, respond};
use crate::permit::Permit;
use crate::state::PermDockState;

/// A permission that the state `S` can enforce, loading its row with a `State`.
pub trait Enforceable<S: PermDockState, State>: Permission<Policy = S::Policy> {
    /// Enforces it on `request`, which can still be read afterwards.
    fn enforce(
        request: Request,
        state: &S,
    ) -> impl Future<Output = Result<(Permit<Self>, Request), Response>> + Send;
}

impl<P, S, State> Enforceable<S, State> for P
where
    S: PermDockState,
    P: Permission<Policy = S::Policy, Row: Sync, Input: DeserializeOwned + Send + Sync>,
    P::Shape: for<'a> Fetch<P, Exchange<'a, S>, State>,
    Loaded<P>: Send + Sync,
{
    async fn enforce(request: Request, state: &S) -> Result<(Permit<P>, Request), Response> {
        let (mut parts, mut body) = request.into_parts();
        // A layer that checked the same permission has spent the approval already.
        let earlier =
            if const { may_ask::<P>() } { Permit::take_from(&mut parts.extensions) } else { None };
        let permit = match earlier {
            Some(permit) => permit,
            None => {
                let mut exchange = Exchange { parts: &mut parts, body: &mut body, state };
                let authorized = authorize::<P, _, State>(state.permdock(), &mut exchange).await;
                Permit::from_authorized(authorized.map_err(|reply| respond(*reply))?)
            }
        };
        Ok((permit, Request::from_parts(parts, body)))
    }
}

/// Decides first, then extracts `Rest`. `Checked` only carries the result of [`check`].
pub struct Protected<Permit, Rest, Checked>(pub Permit, pub Rest, pub PhantomData<Checked>);

/// Carries what axum and the loader infer.
pub struct Inferred<State, Via>(PhantomData<(State, Via)>);

impl<P, Rest, Checked, S, State, Via> FromRequest<S, Inferred<State, Via>>
    for Protected<Permit<P>, Rest, Checked>
where
    S: PermDockState,
    P: Enforceable<S, State>,
    Permit<P>: Send,
    Rest: FromRequest<S, Via>,
{
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let (permit, request) = P::enforce(request, state).await?;
        let rest = Rest::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        Ok(Self(permit, rest, PhantomData))
    }
}

/// Compiles if `P` can protect a handler that takes the permit `T`, whatever the router's state.
pub const fn check<P, T: PermitFor<P>, State>() -> usize
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, AnyState, State>>,
{
    0
}
