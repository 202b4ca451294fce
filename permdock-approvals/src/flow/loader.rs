//! Finds a permission's loader, if its shape needs one.

use std::any::Any;
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;

use permdock_core::Permission;
use permdock_core::engine::{Loaded, OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput};

use super::key::{Address, Parameters, RowKey};
use super::load::Load;
use crate::error::{BoxError, ConfigError};

/// Hands out the piece of app state that a loader takes.
pub trait Provide<State> {
    /// Keeps that piece for as long as the row may have to be loaded again.
    type Held: Borrow<State> + Send + Sync + 'static;

    /// Fails if the app did not register it.
    fn provide(&self) -> Result<Self::Held, ConfigError>;
}

/// Implemented by a permission's shape. `State` is inferred from the row type's one loader.
pub trait Fetch<P: Permission, App, State> {
    /// The type of the row's id as one value, or `()`.
    type Id;
    /// Whether the loader is given the caller's tenant.
    const NEEDS_TENANT: bool = false;

    /// The parameters that a route needs for the row. A permission without a row needs none.
    fn parameters() -> Option<Parameters> {
        None
    }

    /// The loader of the row at this address. A permission without a row has none.
    fn loader(_app: &App, _address: Address) -> Result<Option<Loader<Loaded<P>>>, ConfigError> {
        Ok(None)
    }

    /// Keeps what the loader takes, for when the app is out of reach.
    fn keep_state(_app: &App, _kept: &mut Provided) -> Result<(), ConfigError> {
        Ok(())
    }
}

/// The pieces of app state that some loaders take.
#[derive(Default)]
pub struct Provided(Vec<Box<dyn Any + Send + Sync>>);

/// One of those pieces.
pub struct Kept<State>(Arc<dyn Borrow<State> + Send + Sync>);

impl<State> Borrow<State> for Kept<State> {
    fn borrow(&self) -> &State {
        (*self.0).borrow()
    }
}

impl<State: 'static> Provide<State> for Provided {
    type Held = Kept<State>;

    fn provide(&self) -> Result<Kept<State>, ConfigError> {
        let kept = self.0.iter().find_map(|kept| kept.downcast_ref::<Kept<State>>());
        let missing = ConfigError::Setting("a row type has several loaders; keep one");
        kept.map(|kept| Kept(Arc::clone(&kept.0))).ok_or(missing)
    }
}

/// Loads one call's row, as often as it is asked to.
///
/// It is boxed, so that a loader's size and state stay out of every protected handler's future.
pub struct Loader<Row>(Box<dyn LoadAgain<Row>>);

type Loading<'a, Row> = Pin<Box<dyn Future<Output = Result<Option<Row>, BoxError>> + Send + 'a>>;

impl<Row> Loader<Row> {
    pub(crate) fn load(&self) -> Loading<'_, Row> {
        self.0.load()
    }
}

trait LoadAgain<Row>: Send + Sync {
    fn load(&self) -> Loading<'_, Row>;
}

struct ById<Held, State> {
    state: Held,
    address: Address,
    inferred: PhantomData<fn(State)>,
}

impl<Row, Held, State> LoadAgain<Row> for ById<Held, State>
where
    Row: Load<State> + Send + 'static,
    Held: Borrow<State> + Send + Sync,
    State: Sync + 'static,
{
    fn load(&self) -> Loading<'_, Row> {
        let (state, id) = (self.state.borrow(), Row::Id::read(&self.address));
        Box::pin(async move {
            match id {
                Some(id) => Row::load(state, id).await,
                None => Ok(None),
            }
        })
    }
}

macro_rules! fetch {
    (row: $shape:ty, $($input:ty)?) => {
        impl<P, App, State> Fetch<P, App, State> for $shape
        where
            P: Permission<Shape = Self, Row: Load<State> + Send $(, Input = $input)?>,
            App: Provide<State>,
            State: Sync + 'static,
        {
            type Id = <<P::Row as Load<State>>::Id as RowKey>::Spelt;
            const NEEDS_TENANT: bool = <P::Row as Load<State>>::Id::NEEDS_TENANT;

            fn parameters() -> Option<Parameters> {
                Some(<P::Row as Load<State>>::Id::parameters())
            }

            fn loader(app: &App, address: Address) -> Result<Option<Loader<P::Row>>, ConfigError> {
                let by_id = ById::<_, State> { state: app.provide()?, address, inferred: PhantomData };
                Ok(Some(Loader(Box::new(by_id))))
            }

            fn keep_state(app: &App, kept: &mut Provided) -> Result<(), ConfigError> {
                kept.0.push(Box::new(Kept::<State>(Arc::new(app.provide()?))));
                Ok(())
            }
        }
    };
    (collection: $shape:ty, $($input:ty)?) => {
        impl<P: Permission<Shape = Self $(, Input = $input)?>, App> Fetch<P, App, ()> for $shape {
            type Id = ();
        }
    };
}

fetch!(row: OnRow, ());
fetch!(row: OnRowWithInput,);
fetch!(collection: OnCollection, ());
fetch!(collection: OnCollectionWithInput,);
