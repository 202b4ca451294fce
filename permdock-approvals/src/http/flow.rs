//! Request, subject, row and input, decision, store: then a permit or a problem.

use std::pin::Pin;

use permdock_core::__private::{
    Call, Evaluation, Facts, Loaded, Outcome, Sent, Shape, features, has_input, outcome,
};
use permdock_core::{Permission, Subject};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error as ValueError, UnitDeserializer};

use super::exchange::Exchange;
use super::fetch::Fetch;
use super::input::read_json;
use super::permit::{Authorized, PermitFor, Unspent};
use super::problems::{self, Refused};
use super::reply::Reply;
use super::transport::{Http, stopped};
use crate::deadline::within;
use crate::error::{ConfigError, Outage};
use crate::handle::{Clearance, PermDock};
use crate::manifest::id_parameter;

/// Enforces `P` on a request. The constant conditions leave each permission only its own steps.
pub async fn authorize<P, T: PermitFor<P>, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
) -> Result<T, Box<Reply>>
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    let attempt = async {
        permdock
            .shared
            .asking_layers
            .refuse_inside(P::KEY, || exchange.asking_layer())
            .map_err(problems::misconfigured)?;
        let subject = authenticate(permdock, exchange).await.map_err(problems::unavailable)?;
        let (row, id_position) = match <P::Shape as Fetch<P, X, State>>::NOTHING {
            Some(nothing) => (nothing, None),
            None => Box::pin(load::<P, X, State>(permdock, exchange, &subject)).await?,
        };
        let mut call = permdock.call::<P>(&subject);
        call.row = P::Shape::row(&row);
        let (input, earlier): (P::Input, _) = if const { has_input::<P>() } {
            let (input, earlier) = Box::pin(read_input(permdock, exchange, call)).await?;
            // A slow body must not stretch a membership or a validity window.
            call = permdock.call(&subject);
            call.row = P::Shape::row(&row);
            (input, Some(earlier))
        } else {
            let unit = P::Input::deserialize(UnitDeserializer::<ValueError>::new());
            (unit.map_err(|error| problems::invalid("", &error.to_string()))?, None)
        };
        call.input = Some(&input);
        let (clearance, unspent) = match permdock.clears_at_once(call) {
            true => (Clearance::default(), None),
            false => {
                aside(|| judge(permdock, exchange, call, earlier, id_position, T::CONSUMES)).await?
            }
        };
        Ok(T::from_authorized(Authorized { subject, row, input, clearance, unspent }))
    };
    attempt.await.map_err(|problem: Refused| Box::new(Reply::problem(*problem, exchange.path())))
}

/// Builds a large future out of line, so that a request which does not need it keeps a small stack.
#[inline(never)]
fn aside<F: Future>(future: impl FnOnce() -> F) -> Pin<Box<F>> {
    Box::pin(future())
}

/// Not an `async fn`, since each layer of futures moves the subject once more.
pub(super) fn authenticate<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
) -> impl Future<Output = Result<Subject<X::Policy>, Outage>> {
    within(permdock.shared.ledger.deadline, "authentication", exchange.subject())
}

/// The row, and the position of its id among the path parameters.
async fn load<P, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    subject: &Subject<P::Policy>,
) -> Result<(Loaded<P>, Option<usize>), Refused>
where
    P: Permission<Shape: Fetch<P, X, State>>,
    X: Exchange,
{
    let rowless = permdock.call::<P>(subject);
    let deny = || problems::refusal(permdock.deny(rowless, X::ADAPTER), &permdock.shared.challenge);
    let anonymous = subject.principal().is_none();
    let missing = || missing_row(permdock, rowless, X::ADAPTER);

    let parameters = exchange.parameters().await.ok_or_else(missing)?;
    let names: Vec<&str> = parameters.iter().map(|(name, _)| name.as_str()).collect();
    let resource = P::RESOURCE;
    let position = id_parameter(resource, &names, || exchange.is_routed()).ok_or_else(|| {
        problems::misconfigured(ConfigError::NoIdParameter {
            permission: P::KEY,
            resource,
            route: "this route".to_owned(),
        })
    })?;
    if anonymous && !Evaluation::of(rowless).could_allow() {
        return Err(deny());
    }
    let loading =
        P::Shape::fetch(exchange, &parameters[position].1).map_err(problems::misconfigured)?;
    let row = within(permdock.shared.ledger.deadline, "the row loader", loading)
        .await
        .map_err(problems::unavailable)?;
    Ok((row.ok_or_else(missing)?, Some(position)))
}

/// Unless every row is public, a missing one must look like one that needs signing in.
pub(super) fn missing_row<P: Permission>(
    permdock: &PermDock<P::Policy>,
    rowless: Call<'_, P>,
    adapter: &'static str,
) -> Refused {
    if rowless.subject.principal().is_none() && outcome(rowless) != Outcome::Granted {
        problems::refusal(permdock.deny(rowless, adapter), &permdock.shared.challenge)
    } else {
        problems::not_found()
    }
}

/// What was learnt on the way to a declared input: facts, and the body in canonical form.
type Earlier = Box<(Facts, Vec<u8>)>;

async fn read_input<P: Permission<Input: DeserializeOwned>, X: Exchange>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    call: Call<'_, P>,
) -> Result<(P::Input, Earlier), Refused> {
    let mut facts = permdock
        .admit(call, X::ADAPTER)
        .await
        .map_err(|refusal| problems::refusal(refusal, &permdock.shared.challenge))?;
    let (input, sent) = read_json(exchange, permdock.shared.body_limits, None).await?;
    facts.sent = const { features::<P>().fields }.then(|| Sent::of(&sent));
    Ok((input, Box::new((facts, sent))))
}

async fn judge<P: Permission, X: Exchange>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    call: Call<'_, P>,
    earlier: Option<Earlier>,
    id_position: Option<usize>,
    leave_unspent: bool,
) -> Result<(Clearance, Option<Box<Unspent<P::Policy>>>), Refused> {
    let (facts, sent) = earlier.map(|earlier| *earlier).unzip();
    let row_id = id_position.zip(call.place().row.map(|(_, id)| id.to_string()));
    let mut http = Http {
        exchange,
        sent,
        row_id,
        limits: permdock.shared.body_limits,
        extras: Vec::new(),
        address: String::new(),
    };
    let challenge = &permdock.shared.challenge;
    let due = permdock
        .prepare(call, facts.unwrap_or_default(), &mut http)
        .await
        .map_err(|stop| stopped(stop, challenge))?;
    if leave_unspent {
        let unspent = Unspent {
            permdock: permdock.clone(),
            due,
            now: call.now(),
            path: exchange.path().to_owned(),
        };
        return Ok((Clearance::default(), Some(Box::new(unspent))));
    }
    Ok((
        permdock
            .finish(call, due, None)
            .await
            .map_err(|refusal| problems::refusal(refusal, challenge))?,
        None,
    ))
}
