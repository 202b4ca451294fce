//! The extractor that `#[protect]` folds a handler's parameters into.

use std::marker::PhantomData;

use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use permdock_approvals::flow::{
    Commitment, Fetch, Finishing, aside, grant_outright, may_spend, on_any_thread,
};
use permdock_approvals::http::{
    Answers, AnyPermit, DeserializeOwned, Loaded, Passed, Responder, check_request, identify,
    is_success,
};
use permdock_core::{Permission, Policy};

use crate::exchange::{Exchange, refuse, whole_path};
use crate::layer::pass_through;
use crate::permit::take_left;
use crate::state::PermDockState;
use crate::watched::watched;

/// A permission that the state `S` can enforce, loading its row with a `State`.
pub trait Enforceable<S: PermDockState, State>: Permission<Policy = S::Policy> {
    /// Checks it on a request, and then extracts `Rest`.
    fn extract<T: AnyPermit<Permission = Self>, Rest: FromRequest<S, Via> + Send, Via, Proof>(
        request: Request,
        state: &S,
    ) -> impl Future<Output = Result<Protected<T, Rest, Proof>, Response>> + Send;

    /// Enforces it on a request, and then calls `inner`.
    fn around<Inner: Future<Output = Result<Response, Error>> + Send, Error>(
        request: Request,
        state: S,
        commitment: Option<Commitment>,
        inner: impl FnOnce(Request) -> Inner + Send,
    ) -> impl Future<Output = Result<Response, Error>> + Send;
}

impl<P, S, State> Enforceable<S, State> for P
where
    S: PermDockState,
    P: Permission<Policy = S::Policy, Row: Sync, Input: DeserializeOwned + Send + Sync>,
    P::Shape: for<'a> Fetch<P, Exchange<'a, S>, State>,
    Loaded<P>: Send + Sync,
{
    #[inline]
    fn extract<T: AnyPermit<Permission = P>, Rest: FromRequest<S, Via> + Send, Via, Proof>(
        request: Request,
        state: &S,
    ) -> impl Future<Output = Result<Protected<T, Rest, Proof>, Response>> + Send {
        let (mut parts, mut body) = request.into_parts();
        async move {
            // A layer that checked the same permission has spent the approval or the quota already.
            let mut passed =
                match const { may_spend::<P>() }.then(|| take_left::<P>(&mut parts)).flatten() {
                    Some(left) => Passed::behind::<T>(left, whole_path(&parts)).map_err(refuse)?,
                    None => {
                        let mut exchange = Exchange { parts: &mut parts, body: &mut body, state };
                        let (permdock, mut answers) = (state.permdock(), Answers::default());
                        let subject =
                            identify::<P, _>(permdock, &mut exchange).await.map_err(|refusal| {
                                refuse(Responder::of(permdock, &exchange).refuse(refusal))
                            })?;
                        match grant_outright(permdock, subject, &mut answers) {
                            Ok(authorized) => Passed::outright(authorized),
                            Err(subject) => aside(|| {
                                check_request::<P, _, State>(
                                    permdock,
                                    &mut exchange,
                                    subject,
                                    answers,
                                    false,
                                )
                            })
                            .await
                            .map_err(refuse)?,
                        }
                    }
                };
            if let Some(watch) = passed.watch() {
                body = watched(body, watch);
            }
            let rest = match Rest::from_request(Request::from_parts(parts, body), state).await {
                Ok(rest) => rest,
                Err(rejection) => {
                    passed.rejected();
                    return Err(rejection.into_response());
                }
            };
            if passed.is_stale() {
                passed.refresh(state.permdock()).await.map_err(refuse)?;
            }
            Ok(Protected { passed, rest, proof: PhantomData })
        }
    }

    fn around<Inner: Future<Output = Result<Response, Error>> + Send, Error>(
        request: Request,
        state: S,
        commitment: Option<Commitment>,
        inner: impl FnOnce(Request) -> Inner + Send,
    ) -> impl Future<Output = Result<Response, Error>> + Send {
        pass_through::<P, S, State, _, _>(request, state, commitment, inner)
    }
}

/// A checked call with the handler's other parameters. `Proof` only carries the macro's check and
/// the `guard` list.
pub struct Protected<T: AnyPermit, Rest, Proof> {
    passed: Passed<T::Permission>,
    /// The other parameters.
    pub rest: Rest,
    proof: PhantomData<fn() -> (T, Proof)>,
}

/// What a protected handler that is written to return `R` does return.
pub enum Answered<R> {
    /// What its body returned.
    Left(R),
    /// The same as a response, or the refusal of a call that could not be spent.
    Right(Response),
}

impl<R: IntoResponse> IntoResponse for Answered<R> {
    #[inline]
    fn into_response(self) -> Response {
        match self {
            Self::Left(returned) => returned.into_response(),
            Self::Right(response) => response,
        }
    }
}

impl<T: AnyPermit + Send + 'static, Rest: Send + 'static, Proof> Protected<T, Rest, Proof>
where
    T::Permission: Permission<Policy: Policy<Principal: Send>, Input: Send>,
    Loaded<T::Permission>: Send,
{
    /// The handler's body, if the call has nothing to spend. Else a future that spends, and runs it.
    #[inline]
    pub fn start<Body: Future<Output: IntoResponse> + Send + 'static>(
        self,
        handler: impl FnOnce(T, Rest) -> Body + Send + 'static,
    ) -> Result<Body, impl Future<Output = Response> + Send> {
        let Self { passed, rest, .. } = self;
        match passed.into_permit() {
            Ok(permit) => Ok(handler(permit, rest)),
            Err(passed) => {
                Err(Finishing::new(Commitment::default(), on_any_thread, async |commitment| {
                    let handler = async |permit| handler(permit, rest).await.into_response();
                    passed.run(commitment, handler, succeeded).await.unwrap_or_else(refuse)
                }))
            }
        }
    }
}

pub(crate) fn succeeded(response: &Response, was_refused: bool) -> bool {
    is_success(response.status().as_u16(), was_refused)
}

/// Carries what axum and the loader infer.
pub struct Inferred<State, Via>(PhantomData<(State, Via)>);

impl<T, Rest, Proof, S, State, Via> FromRequest<S, Inferred<State, Via>>
    for Protected<T, Rest, Proof>
where
    S: PermDockState,
    T: AnyPermit<Permission: Enforceable<S, State>>,
    Rest: FromRequest<S, Via> + Send,
{
    type Rejection = Response;

    #[inline]
    fn from_request(
        request: Request,
        state: &S,
    ) -> impl Future<Output = Result<Self, Response>> + Send {
        T::Permission::extract(request, state)
    }
}
