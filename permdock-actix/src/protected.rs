//! The extractor that `#[protect]` folds a handler's parameters into.
//!
//! actix-web polls all of a handler's extractors at once, so a guard among them would be no gate.

use std::marker::PhantomData;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use permdock_approvals::http::{self, DeserializeOwned, Fetch, PermitFor, may_spend};
use permdock_core::Permission;

use crate::exchange::{Exchange, Wired};
use crate::permit::Permit;
use crate::reply::Refused;
use crate::state::LocalBoxFuture;

/// A check under way.
pub trait Opening<Permit>: Future<Output = Result<Permit, Refused>> {}

impl<Permit, F: Future<Output = Result<Permit, Refused>>> Opening<Permit> for F {}

/// Implemented by `#[protect]`, where the compiler can infer the loader's state.
pub trait Gate<Permit> {
    /// Checks the request.
    fn open(exchange: Exchange<'_>) -> impl Opening<Permit>;
}

/// Enforces `P` for a handler that takes the permit `T`, loading the row with a `State`.
pub async fn authorize<P, T: PermitFor<P> + 'static, State>(
    exchange: Exchange<'_>,
) -> Result<T, Refused>
where
    P: Permission<Input: DeserializeOwned>,
    P::Shape: for<'a> Fetch<P, Wired<'a, P::Policy>, State>,
{
    // Middleware that checked the same permission has spent the approval or the quota already.
    let earlier =
        if const { may_spend::<P>() } { exchange.request.extensions_mut().remove() } else { None };
    if let Some(permit) = earlier {
        return Ok(Permit::<P>::pass_on(permit));
    }
    let mut wired = exchange.wired()?;
    http::authorize::<P, T, _, State>(wired.state.handle(), &mut wired).await.map_err(Refused)
}

/// Passes the gate `G` first, then extracts `Rest`.
pub struct Protected<Permit, Rest, G>(pub Permit, pub Rest, pub PhantomData<G>);

impl<Permit: 'static, Rest: FromRequest + 'static, G: Gate<Permit> + 'static> FromRequest
    for Protected<Permit, Rest, G>
{
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, mut payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let permit = G::open(Exchange { request: &request, payload: &mut payload }).await?;
            let rest = Rest::from_request(&request, &mut payload).await.map_err(Into::into)?;
            Ok(Self(permit, rest, PhantomData))
        })
    }
}
