//! Request, subject, row and input, decision, store: then a permit or a problem.

use permdock_core::__private::{
    Arguments, Call, Loaded, Outcome, Resource, Shape, could_allow, has_input, has_row, may_ask,
    outcome, refused,
};
use permdock_core::{Permission, Subject};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error as ValueError, UnitDeserializer};

use super::arguments::{extras, presented};
use super::exchange::Exchange;
use super::fetch::Fetch;
use super::input::read_json;
use super::permit::Authorized;
use super::problems::{self, Refused};
use super::reply::Reply;
use crate::deadline::within;
use crate::error::ConfigError;
use crate::handle::{Attempt, Clearance, PermDock};
use crate::manifest::id_parameter;
use crate::refusal::Denied;

/// Enforces `P` on a request. The constant conditions leave each permission only its own steps.
pub async fn authorize<P, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
) -> Result<Authorized<P>, Box<Reply>>
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    let attempt = async {
        let subject = authenticate(permdock, exchange).await?;
        let (row, id_position) = match <P::Shape as Fetch<P, X, State>>::NOTHING {
            Some(nothing) => (nothing, None),
            None => Box::pin(load::<P, X, State>(permdock, exchange, &subject)).await?,
        };
        let mut call = Call::<P> { subject: &subject, row: P::Shape::row(&row), input: None };
        let (input, sent): (P::Input, _) = if const { has_input::<P>() } {
            if !could_allow(call) {
                return Err(deny(permdock, call));
            }
            let (input, sent) =
                Box::pin(read_json(exchange, permdock.shared.body_limit, None)).await?;
            (input, Some(sent))
        } else {
            let unit = P::Input::deserialize(UnitDeserializer::<ValueError>::new());
            (unit.map_err(|error| problems::invalid("", &error.to_string()))?, None)
        };
        call.input = Some(&input);
        let clearance = match outcome(call) {
            Outcome::Granted => Clearance::default(),
            Outcome::ApprovalRequired if const { may_ask::<P>() } => {
                Box::pin(hold(permdock, exchange, call, sent.as_deref(), id_position)).await?
            }
            _ => return Err(deny(permdock, call)),
        };
        Ok(Authorized { subject, row, input, clearance })
    };
    attempt.await.map_err(|problem: Refused| Box::new(Reply::problem(*problem, exchange.path())))
}

pub(super) async fn authenticate<X: Exchange>(
    permdock: &PermDock<X::Policy>,
    exchange: &mut X,
) -> Result<Subject<X::Policy>, Refused> {
    let subject =
        within(permdock.shared.ledger.deadline, "authentication", exchange.subject()).await;
    subject.map_err(problems::unavailable)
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
    let rowless = Call::<P> { subject, row: None, input: None };
    let anonymous = subject.principal().is_none();
    // Unless every row is public, a missing one must look like one that needs signing in.
    let missing = || {
        if anonymous && outcome(rowless) != Outcome::Granted {
            deny(permdock, rowless)
        } else {
            problems::not_found()
        }
    };

    let parameters = exchange.parameters().await.ok_or_else(missing)?;
    let names: Vec<&str> = parameters.iter().map(|(name, _)| name.as_str()).collect();
    let resource = P::Resource::INFO.name;
    let position = id_parameter(resource, &names, || exchange.is_routed()).ok_or_else(|| {
        problems::misconfigured(ConfigError::NoIdParameter {
            permission: P::KEY,
            resource,
            route: "this route".to_owned(),
        })
    })?;
    if anonymous && !could_allow(rowless) {
        return Err(deny(permdock, rowless));
    }
    let loading =
        P::Shape::fetch(exchange, &parameters[position].1).map_err(problems::misconfigured)?;
    let row = within(permdock.shared.ledger.deadline, "the row loader", loading)
        .await
        .map_err(problems::unavailable)?;
    Ok((row.ok_or_else(missing)?, Some(position)))
}

#[cold]
fn deny<P: Permission>(permdock: &PermDock<P::Policy>, call: Call<'_, P>) -> Refused {
    if call.subject.principal().is_none() {
        problems::unauthenticated(&permdock.shared.challenge)
    } else if has_row::<P>() && !call.row_in_tenant() {
        problems::not_found()
    } else {
        problems::refusal(Denied::refusal(refused(call, None), None))
    }
}

async fn hold<P: Permission, X: Exchange>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    call: Call<'_, P>,
    sent: Option<&[u8]>,
    id_position: Option<usize>,
) -> Result<Clearance, Refused> {
    if exchange.method() == "HEAD" {
        return Err(problems::forbidden(
            "This call needs approval, which HEAD neither asks for nor spends; use GET.",
        ));
    }
    let id = call.row.and_then(|row| P::Resource::names(row).id.map(ToString::to_string));
    let extras =
        extras(exchange, id_position.zip(id), sent.is_some(), permdock.shared.body_limit).await?;
    let arguments = Arguments { input: sent, extras: &extras };
    let attempt = Attempt { adapter: X::ADAPTER, presented: presented(exchange), arguments };
    permdock.hold(call, attempt).await.map_err(problems::refusal)
}
