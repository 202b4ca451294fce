//! Finds a permission's loader, if its shape needs one.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::pin::Pin;

use permdock_core::Permission;
use permdock_core::engine::{Loaded, OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput};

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
    /// The type of the row's id, or `()`.
    type Id;

    /// The loader of the row with this id. A permission without a row has none.
    fn loader(app: &App, id: String) -> Result<Option<Loader<Loaded<P>>>, ConfigError>;
}

/// Loads one call's row, as often as it is asked to.
///
/// It is boxed, so that a loader's size and state stay out of every protected handler's future.
pub struct Loader<Row>(Box<dyn LoadAgain<Row>>);

type Loading<'a, Row> = Pin<Box<dyn Future<Output = Result<Option<Row>, BoxError>> + Send + 'a>>;

impl<Row> Loader<Row> {
    pub(super) fn load(&self) -> Loading<'_, Row> {
        self.0.load()
    }
}

trait LoadAgain<Row>: Send + Sync {
    fn load(&self) -> Loading<'_, Row>;
}

struct ById<Held, State> {
    state: Held,
    id: String,
    inferred: PhantomData<fn(State)>,
}

impl<Row, Held, State> LoadAgain<Row> for ById<Held, State>
where
    Row: Load<State> + Send + 'static,
    Held: Borrow<State> + Send + Sync,
    State: Sync + 'static,
{
    fn load(&self) -> Loading<'_, Row> {
        let (state, id) = (self.state.borrow(), self.id.parse().ok());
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
            type Id = <P::Row as Load<State>>::Id;

            fn loader(app: &App, id: String) -> Result<Option<Loader<P::Row>>, ConfigError> {
                let by_id = ById::<_, State> { state: app.provide()?, id, inferred: PhantomData };
                Ok(Some(Loader(Box::new(by_id))))
            }
        }
    };
    (collection: $shape:ty, $($input:ty)?) => {
        impl<P: Permission<Shape = Self $(, Input = $input)?>, App> Fetch<P, App, ()> for $shape {
            type Id = ();

            fn loader(_: &App, _: String) -> Result<Option<Loader<()>>, ConfigError> {
                Ok(None)
            }
        }
    };
}

fetch!(row: OnRow, ());
fetch!(row: OnRowWithInput,);
fetch!(collection: OnCollection, ());
fetch!(collection: OnCollectionWithInput,);
