//! Brings an HTTP request to the flow.

use std::marker::PhantomData;

use permdock_core::engine::{Answers, Loaded, has_input, has_row};
use permdock_core::{Permission, Subject};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error as ValueError, UnitDeserializer};

use super::arguments::{BodyHead, address, drop_row_id, envelope, presented, target_extras};
use super::body::announced_length;
use super::declaration::Need;
use super::exchange::Exchange;
use super::input::Posted;
use super::passed::Passed;
use super::problems;
use super::responder::{Rendered, Responder};
use crate::error::ConfigError;
use crate::flow::{self, Arrival, Envelope, Extras, Fetch, Loader, Source, tenant_of};
use crate::handle::{PermDock, Refusal};

/// Begins to check `P` on a request, with the app's authentication.
#[inline(always)]
pub fn identify<'a, P: Permission, X: Exchange<Policy = P::Policy>>(
    permdock: &'a PermDock<P::Policy>,
    exchange: &'a mut X,
) -> impl Future<Output = Result<Subject<P::Policy>, Refusal>> {
    let begun = refuse_inside_asking_layer::<P>(permdock, exchange).map(|()| exchange.subject());
    async move { Ok(flow::authenticate(permdock, begun?).await?) }
}

/// Checks `P` on the request of a caller who is [identified](identify), and spends nothing.
/// `reads_ahead` has the whole body arrive before the row is loaded, even if it is no declared input.
pub async fn check_request<P, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    subject: Subject<P::Policy>,
    answers: Answers,
    reads_ahead: bool,
) -> Result<Passed<P>, Box<Rendered>>
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    let mut source = Http::<X, State> {
        permdock,
        exchange,
        reads_ahead,
        has_read_body: false,
        id_position: None,
        body_extras: Vec::new(),
        inferred: PhantomData,
    };
    match flow::check(permdock, &mut source, subject, answers).await {
        Ok(checked) => {
            let can_stall = checked.can_go_stale() && !source.has_read_body && exchange.has_body();
            let again = can_stall.then(|| arrival(X::ADAPTER, exchange.method()));
            Ok(Passed::new(checked, again, || Responder::of(permdock, exchange)))
        }
        Err(refusal) => Err(Responder::of(permdock, exchange).refuse(refusal)),
    }
}

/// Fails if the request has passed a layer that can ask for the approval of another permission.
#[inline]
pub fn refuse_inside_asking_layer<P: Permission>(
    permdock: &PermDock<P::Policy>,
    exchange: &impl Exchange,
) -> Result<(), ConfigError> {
    permdock.shared.http.layers.refuse_inside(P::KEY, || exchange.asking_layer())
}

pub(super) fn arrival(adapter: &'static str, method: &str) -> Arrival {
    let refusal: fn() -> Refusal = || {
        problems::forbidden(
            "This call needs an approval or a quota, which HEAD neither asks for nor spends; use GET.",
        )
        .into()
    };
    Arrival { read_only: (method == "HEAD").then_some(refusal), ..Arrival::through(adapter) }
}

/// The loader of the row that a request names, and the position of its id among the parameters.
pub(super) async fn locate<P: Permission<Shape: Fetch<P, X, State>>, X: Exchange, State>(
    exchange: &mut X,
    subject: &Subject<P::Policy>,
) -> Result<(Option<Loader<Loaded<P>>>, Option<usize>), ConfigError> {
    let Some((need, path)) = Need::of::<P, X, State>().zip(exchange.parameters().await) else {
        return Ok((None, None));
    };
    let tenant = P::Shape::NEEDS_TENANT.then(|| tenant_of(subject)).flatten();
    let (address, position) = need.address(path, || exchange.is_routed(), tenant)?;
    Ok((P::Shape::loader(exchange, address)?, position))
}

struct Http<'a, X: Exchange, State> {
    permdock: &'a PermDock<X::Policy>,
    exchange: &'a mut X,
    reads_ahead: bool,
    has_read_body: bool,
    /// Of the row's id, among the path parameters.
    id_position: Option<usize>,
    /// What a declared input's body adds to the token.
    body_extras: Extras,
    inferred: PhantomData<fn(State)>,
}

impl<P, X, State> Source<P> for Http<'_, X, State>
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    type Stop = Refusal;

    fn arrival(&self) -> Arrival {
        arrival(X::ADAPTER, self.exchange.method())
    }

    async fn locate(
        &mut self,
        subject: &Subject<P::Policy>,
    ) -> Result<Option<Loader<Loaded<P>>>, Refusal> {
        let (loader, position) = locate::<P, X, State>(self.exchange, subject).await?;
        self.id_position = position;
        Ok(loader)
    }

    #[inline]
    fn has_body(&self) -> bool {
        has_input::<P>() || has_row::<P>() && self.reads_ahead
    }

    async fn input(
        &mut self,
        _: &Subject<P::Policy>,
        arrival: &mut Arrival,
    ) -> Result<P::Input, Refusal> {
        let (exchange, limits) = (&mut *self.exchange, self.permdock.shared.http.body_limits);
        self.has_read_body = true;
        if const { has_input::<P>() } {
            let (posted, sent) = Posted::read(exchange, &self.permdock.shared.http).await?;
            (arrival.sent, self.body_extras) = (Some(sent), posted.extras());
            return Ok(posted.parse()?);
        }
        limits.read(announced_length(exchange), exchange.body(limits.bytes)).await?;
        let unit = P::Input::deserialize(UnitDeserializer::<ValueError>::new());
        Ok(unit.map_err(|error| problems::invalid("", &error.to_string()))?)
    }

    async fn envelope(&mut self, row_id: Option<String>) -> Result<Envelope, Refusal> {
        let (exchange, limits) = (&mut *self.exchange, self.permdock.shared.http.body_limits);
        let mut target = target_extras(exchange).await?;
        drop_row_id(&mut target, self.id_position.zip(row_id).as_ref());
        let mut body = std::mem::take(&mut self.body_extras);
        if const { !has_input::<P>() } {
            self.has_read_body = true;
            body = BodyHead::of(exchange).extras(limits, exchange.body(limits.bytes)).await?;
        }
        Ok(envelope(presented(exchange), address(exchange), target, body))
    }
}
