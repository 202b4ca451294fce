//! The route that tells a front end which buttons to show.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::pin::Pin;

use permdock_core::{Availability, Wildcard};

use super::exchange::Exchange;
use super::reply::Reply;
use super::responder::Responder;
use crate::deadline::within;
use crate::error::{BoxError, ConfigError};
use crate::flow::{Address, LoadMany, Provide, RowKey, authenticate, tenant_of};
use crate::handle::{InvalidRows, PermDock, Refusal};

const MAX_IDS: usize = 200;

type Loading<Row> = Pin<Box<dyn Future<Output = Result<Vec<Row>, BoxError>> + Send>>;

/// A wildcard's row type, if a page of it can be loaded with a `State` that the `App` provides.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no loader for several rows",
    note = "add `impl LoadMany<YourState> for {Self}`, with `async fn load_many`"
)]
pub trait LoadPage<App, State>: Sized {
    #[doc(hidden)]
    fn load_page(app: &App, addresses: Vec<Address>) -> Result<Loading<Self>, ConfigError>;
}

#[diagnostic::do_not_recommend]
impl<Row: LoadMany<State> + Send + 'static, App: Provide<State>, State: Sync + 'static>
    LoadPage<App, State> for Row
{
    fn load_page(app: &App, addresses: Vec<Address>) -> Result<Loading<Self>, ConfigError> {
        let (state, ids) =
            (app.provide()?, Vec::from_iter(addresses.iter().filter_map(Row::Id::read)));
        Ok(Box::pin(async move {
            if ids.is_empty() { Ok(Vec::new()) } else { Row::load_many(state.borrow(), ids).await }
        }))
    }
}

/// Stands for the state that is needed where there are no rows.
pub enum NoRows {}

impl<App> LoadPage<App, NoRows> for () {
    fn load_page(_: &App, _: Vec<Address>) -> Result<Loading<()>, ConfigError> {
        Ok(Box::pin(async { Ok(Vec::new()) }))
    }
}

/// Answers `GET /?id=…&id=…` with what the caller can do with those rows, and without one.
pub async fn serve_actions<W, X, State>(
    permdock: &PermDock<W::Policy>,
    exchange: &mut X,
    of: W,
) -> Reply
where
    W: Wildcard<Row: LoadPage<X, State>>,
    X: Exchange<Policy = W::Policy>,
{
    let answer = async {
        let subject = authenticate(permdock, exchange.subject()).await?;
        subject.principal().ok_or(Refusal::Anonymous)?;
        let pairs = form_urlencoded::parse(exchange.query().as_bytes());
        let ids: BTreeSet<String> =
            pairs.filter(|(name, _)| name == "id").map(|(_, id)| id.into()).collect();
        if ids.len() > MAX_IDS {
            return Err(InvalidRows::TooMany(MAX_IDS).into());
        }
        let (path, tenant) =
            (exchange.parameters().await.ok_or(Refusal::NotFound)?, tenant_of(&subject));
        let address = |id| Address { id: Some(id), path: path.clone(), tenant: tenant.clone() };
        let loading = W::Row::load_page(exchange, ids.into_iter().map(address).collect())?;
        let rows = within(permdock.shared.ledger.deadline, "the row loader", loading).await?;
        let mut actions = permdock.actions(&subject, of, &rows).await?;
        // Such a row may be another tenant's or a hidden one, and must look like a missing one.
        actions
            .rows
            .retain(|row| row.actions.iter().any(|(_, action)| action != Availability::Denied));
        Ok::<_, Refusal>(Reply::json(200, &actions))
    };
    answer.await.unwrap_or_else(|refusal| Responder::of(permdock, exchange).refuse(refusal).reply)
}
