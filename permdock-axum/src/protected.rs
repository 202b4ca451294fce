//! The extractor that `#[protect]` folds a handler's parameters into.

use std::marker::PhantomData;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use permdock_approvals::http::{
    AnyPermit, DeserializeOwned, Fetch, Loaded, PermitFor, Reply, authorize, may_spend,
};
use permdock_core::Permission;

use crate::exchange::{Exchange, respond};
use crate::permit::Permit;
use crate::state::PermDockState;

/// A permission that the state `S` can enforce, loading its row with a `State`.
pub trait Enforceable<S: PermDockState, State>: Permission<Policy = S::Policy> {
    /// Enforces it on a request, which can still be read afterwards. It is lent in parts, because
    /// moving a whole request through nested futures costs more than the check.
    fn enforce<T: PermitFor<Self> + Send>(
        parts: &mut Parts,
        body: &mut Body,
        state: &S,
    ) -> impl Future<Output = Result<T, Box<Reply>>> + Send;
}

impl<P, S, State> Enforceable<S, State> for P
where
    S: PermDockState,
    P: Permission<Policy = S::Policy, Row: Sync, Input: DeserializeOwned + Send + Sync>,
    P::Shape: for<'a> Fetch<P, Exchange<'a, S>, State>,
    Loaded<P>: Send + Sync,
{
    #[inline]
    async fn enforce<T: PermitFor<P> + Send>(
        parts: &mut Parts,
        body: &mut Body,
        state: &S,
    ) -> Result<T, Box<Reply>> {
        // A layer that checked the same permission has spent the approval or the quota already.
        if const { may_spend::<P>() }
            && let Some(permit) = Permit::<P>::take_from(&mut parts.extensions)
        {
            return Ok(permit.pass_on());
        }
        let mut exchange = Exchange { parts, body, state };
        authorize::<P, T, _, State>(state.permdock(), &mut exchange).await
    }
}

/// Decides first, then extracts `Rest`. `Checked` only carries the result of the macro's check.
pub struct Protected<Permit, Rest, Checked>(pub Permit, pub Rest, pub PhantomData<Checked>);

/// Carries what axum and the loader infer.
pub struct Inferred<State, Via>(PhantomData<(State, Via)>);

impl<T, Rest, Checked, S, State, Via> FromRequest<S, Inferred<State, Via>>
    for Protected<T, Rest, Checked>
where
    S: PermDockState,
    T: AnyPermit<Permission: Enforceable<S, State>> + Send,
    Rest: FromRequest<S, Via>,
{
    type Rejection = Response;

    fn from_request(
        request: Request,
        state: &S,
    ) -> impl Future<Output = Result<Self, Response>> + Send {
        let (mut parts, mut body) = request.into_parts();
        async move {
            let permit = T::Permission::enforce(&mut parts, &mut body, state)
                .await
                .map_err(|reply| respond(*reply))?;
            let rest = Rest::from_request(Request::from_parts(parts, body), state).await;
            Ok(Self(permit, rest.map_err(IntoResponse::into_response)?, PhantomData))
        }
    }
}
