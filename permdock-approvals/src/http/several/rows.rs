//! Finds the rows of one entry, and makes their permits.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::pin::Pin;
use std::time::Duration;

use permdock_core::engine::{Loaded, Resource, Shape, has_input, has_row};
use permdock_core::{Check, Permission, Policy, Subject};
use serde::de::DeserializeOwned;

use super::entries::path_need;
use crate::deadline::within;
use crate::error::BoxError;
use crate::flow::{Fetch, Grants, Load, LoadMany, Provide, Provided, RowKey, unit};
use crate::handle::{InvalidRows, Refusal};
use crate::http::declaration::Need;
use crate::http::input::Posted;
use crate::http::permit::PermitFor;
use crate::http::responder::Responder;
use crate::named_values::NamedValues;

/// Each permit gets an input of its own. Together they may take this many times the body limit.
const INPUT_COPIES: usize = 16;

pub(super) type Sending<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
/// Gives `None` if a row is missing.
type Finding<Row> = Sending<'static, Result<Option<Vec<Row>>, BoxError>>;
type Find<Row> = Box<dyn Fn(&Given) -> Result<Finding<Row>, Refusal> + Send + Sync>;
type Key<P, State> = <<P as permdock_core::engine::Target>::Row as Load<State>>::Id;
type Selected<P, State> = <Key<P, State> as RowKey>::Id;

/// All of a request that its rows are found by.
pub struct Given {
    pub(super) states: Provided,
    pub(super) path: Vec<(String, String)>,
    pub(super) is_routed: bool,
    pub(super) body_limit: usize,
    pub(super) deadline: Duration,
    pub(super) tenant: Option<String>,
    /// With the length of its canonical form.
    pub(super) posted: Option<(Posted, usize)>,
}

impl Given {
    fn input<T: DeserializeOwned + 'static>(&self) -> Result<T, Refusal> {
        match (unit(), &self.posted) {
            (Some(nothing), _) => Ok(nothing),
            (None, Some((posted, _))) => Ok(posted.parse()?),
            (None, None) => Err(Refusal::NotFound),
        }
    }

    fn path<P: Permission, T: DeserializeOwned + 'static>(&self) -> Result<T, Refusal> {
        if let Some(need) = path_need::<P, T>() {
            need.address(self.path.clone(), || self.is_routed, None)?;
        }
        let parsed = || T::deserialize(&NamedValues::from_iter(self.path.iter().cloned())).ok();
        unit().or_else(parsed).ok_or(Refusal::NotFound)
    }

    fn key<K: RowKey>(&self, id: K::Id) -> Result<K, Refusal> {
        K::with_id(id, self.tenant.as_deref()).ok_or(Refusal::NotFound)
    }
}

/// The rows of one entry. The handler gets a `T` for each, in a `Vec` if there can be `MANY`.
pub struct Rows<P: Permission, T, const MANY: bool> {
    find: Find<Loaded<P>>,
    found: Vec<(Loaded<P>, P::Input)>,
    permit: PhantomData<fn() -> T>,
}

impl<P: Permission, T, const MANY: bool> Rows<P, T, MANY> {
    fn new(
        find: impl Fn(&Given) -> Result<Finding<Loaded<P>>, Refusal> + Send + Sync + 'static,
    ) -> Self {
        Self { find: Box::new(find), found: Vec::new(), permit: PhantomData }
    }
}

impl<P: Permission, T: PermitFor<P>> Rows<P, T, false>
where
    Loaded<P>: Send,
{
    /// The row that the route names, as for `#[protect(P)]`.
    pub fn routed<State>() -> Self
    where
        P::Shape: Fetch<P, Provided, State>,
    {
        Self::new(|given| {
            let mut loader = None;
            if let Some(need) = Need::of::<P, Provided, State>() {
                let (address, _) =
                    need.address(given.path.clone(), || given.is_routed, given.tenant.clone())?;
                loader = P::Shape::loader(&given.states, address)?;
            }
            Ok(Box::pin(async move {
                let row = match loader {
                    Some(loader) => loader.load().await?,
                    None => unit().filter(|_| !has_row::<P>()),
                };
                Ok(row.map(|row| vec![row]))
            }))
        })
    }

    /// The row whose id `select` gives.
    pub fn one<State, Input, Path>(select: fn(Input, Path) -> Selected<P, State>) -> Self
    where
        P: Permission<Row: Load<State> + Send, Shape: Shape<P::Row, P::Input, Loaded = P::Row>>,
        State: Send + Sync + 'static,
        Input: DeserializeOwned + 'static,
        Path: DeserializeOwned + 'static,
    {
        Self::new(move |given| {
            let key = given.key(select(given.input()?, given.path::<P, _>()?))?;
            let state = Provide::<State>::provide(&given.states)?;
            Ok(Box::pin(async move {
                Ok(P::Row::load(state.borrow(), key).await?.map(|row| vec![row]))
            }))
        })
    }
}

impl<P: Permission, T: PermitFor<P>> Rows<P, T, true> {
    /// The rows whose ids `select` gives, of which there may be at most `most`.
    pub fn many<State, Input, Path>(
        most: usize,
        select: fn(Input, Path) -> Vec<Selected<P, State>>,
    ) -> Self
    where
        P: Permission<Row: LoadMany<State> + Send, Shape: Shape<P::Row, P::Input, Loaded = P::Row>>,
        Selected<P, State>: PartialEq,
        State: Send + Sync + 'static,
        Input: DeserializeOwned + 'static,
        Path: DeserializeOwned + 'static,
    {
        Self::new(move |given| {
            let ids = select(given.input()?, given.path::<P, _>()?);
            let count = ids.len();
            let input_bytes =
                given.posted.as_ref().filter(|_| has_input::<P>()).map_or(0, |(_, bytes)| *bytes);
            let affordable = given.body_limit.saturating_mul(INPUT_COPIES) / input_bytes.max(1);
            InvalidRows::check_count(count, most.min(affordable))?;
            if (1..count).any(|at| ids[..at].contains(&ids[at])) {
                return Err(InvalidRows::Repeated(P::RESOURCE).into());
            }
            let keys = ids.into_iter().map(|id| given.key(id)).collect::<Result<_, _>>()?;
            let state = Provide::<State>::provide(&given.states)?;
            Ok(Box::pin(async move {
                let mut rows = P::Row::load_many(state.borrow(), keys).await?;
                if rows.len() > count {
                    return Err(
                        format!("`load_many` gave {} rows for {count} ids", rows.len()).into()
                    );
                }
                // The token must not depend on the order in which a database returns them.
                rows.sort_by_cached_key(|row| {
                    P::Resource::names(row).id.map(|id| id.to_string()).map(|id| (id.len(), id))
                });
                Ok((rows.len() == count).then_some(rows))
            }))
        })
    }
}

/// [`Rows`] of any permission.
pub trait AnyRows<V: Policy>: Send + Sync {
    /// Reads the ids and the input, and gives a future that loads the rows.
    fn load<'a>(
        &'a mut self,
        given: &'a Given,
    ) -> Result<Sending<'a, Result<(), Refusal>>, Refusal>;
    fn checks(&self) -> Vec<Check<'_, V>>;
}

impl<P, T, const MANY: bool> AnyRows<P::Policy> for Rows<P, T, MANY>
where
    P: Permission<Row: Sync, Input: DeserializeOwned + Send + Sync>,
    Loaded<P>: Send + Sync,
{
    fn load<'a>(
        &'a mut self,
        given: &'a Given,
    ) -> Result<Sending<'a, Result<(), Refusal>>, Refusal> {
        let mut first = Some(given.input::<P::Input>()?);
        let finding = (self.find)(given)?;
        Ok(Box::pin(async move {
            let rows = within(given.deadline, "the row loader", finding).await?;
            let rows = rows.ok_or(Refusal::NotFound)?;
            for row in rows {
                self.found.push((row, first.take().map_or_else(|| given.input(), Ok)?));
            }
            Ok(())
        }))
    }

    fn checks(&self) -> Vec<Check<'_, P::Policy>> {
        self.found.iter().map(|(row, input)| Check::of::<P>(row, input)).collect()
    }
}

/// What the permits of one call are made with.
pub struct Issuer<'a, V: Policy> {
    pub(super) grants: Grants,
    pub(super) subject: &'a Subject<V>,
    pub(super) responder: &'a Responder,
}

/// Makes what the handler gets for one entry.
pub trait Issue<V: Policy>: AnyRows<V> {
    type Permits;
    const CONSUMES: bool;

    /// `None` if its rows were never loaded.
    fn issue(self, issuer: &mut Issuer<'_, V>) -> Option<Self::Permits>;
}

impl<P: Permission<Policy: Policy<Principal: Clone>>, T: PermitFor<P>, const MANY: bool>
    Rows<P, T, MANY>
{
    fn permits(self, Issuer { grants, subject, responder }: &mut Issuer<'_, P::Policy>) -> Vec<T> {
        let each =
            self.found.into_iter().map(|(row, input)| grants.next((*subject).clone(), row, input));
        each.map(|authorized| T::from_authorized(authorized, Some(responder))).collect()
    }
}

macro_rules! issue {
    ($many:literal, $permits:ty, |$all:ident| $pick:expr) => {
        impl<P: Permission<Policy: Policy<Principal: Clone>>, T: PermitFor<P>> Issue<P::Policy>
            for Rows<P, T, $many>
        where
            Self: AnyRows<P::Policy>,
        {
            type Permits = $permits;
            const CONSUMES: bool = T::CONSUMES;

            fn issue(self, issuer: &mut Issuer<'_, P::Policy>) -> Option<$permits> {
                let $all = self.permits(issuer);
                $pick
            }
        }
    };
}

issue!(false, T, |all| all.into_iter().next());
issue!(true, Vec<T>, |all| Some(all));

/// A tuple of [`Rows`].
pub trait AllRows<V: Policy>: Send + 'static {
    /// A tuple of what the handler gets for each.
    type Permits;
    #[doc(hidden)]
    const CONSUMES: bool;

    #[doc(hidden)]
    fn each(&mut self) -> Vec<&mut dyn AnyRows<V>>;
    #[doc(hidden)]
    fn issue(self, issuer: &mut Issuer<'_, V>) -> Option<Self::Permits>;
}

macro_rules! all_rows {
    ($(($($rows:ident $at:tt),*))*) => {$(
        impl<V: Policy, $($rows: Issue<V> + 'static),*> AllRows<V> for ($($rows,)*) {
            type Permits = ($($rows::Permits,)*);
            const CONSUMES: bool = true $(&& $rows::CONSUMES)*;

            fn each(&mut self) -> Vec<&mut dyn AnyRows<V>> {
                vec![$(&mut self.$at),*]
            }

            fn issue(self, issuer: &mut Issuer<'_, V>) -> Option<Self::Permits> {
                Some(($(self.$at.issue(issuer)?,)*))
            }
        }
    )*};
}

all_rows! {
    (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}
