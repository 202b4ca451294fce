//! Finds a permission's loader, if its shape needs one.

use std::borrow::Borrow;
use std::pin::Pin;

use permdock_core::__private::{
    Loaded, OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput,
};
use permdock_core::Permission;

use crate::error::{BoxError, ConfigError};
use crate::load::Load;

/// Hands out the piece of app state that a loader takes.
pub trait Provide<State> {
    type Held: Borrow<State> + Send + 'static;
    fn provide(&self) -> Result<Self::Held, ConfigError>;
}

/// Boxed, so that a loader's size and lifetimes stay out of every protected handler's future.
pub type Loading<Row> = Pin<Box<dyn Future<Output = Result<Option<Row>, BoxError>> + Send>>;

/// Implemented by a permission's shape. `State` is inferred from the row type's one loader.
pub trait Fetch<P: Permission, Source, State> {
    /// What stands for the row when the permission takes none.
    const NOTHING: Option<Loaded<P>>;

    fn fetch(source: &Source, id: &str) -> Result<Loading<Loaded<P>>, ConfigError>;
}

macro_rules! fetch {
    (row: $shape:ty, $($input:ty)?) => {
        impl<P, Source, State> Fetch<P, Source, State> for $shape
        where
            P: Permission<Shape = Self, Row: Load<State> + Send $(, Input = $input)?>,
            Source: Provide<State>,
            State: Sync + 'static,
        {
            const NOTHING: Option<P::Row> = None;

            fn fetch(source: &Source, id: &str) -> Result<Loading<P::Row>, ConfigError> {
                let (state, id) = (source.provide()?, id.parse().ok());
                Ok(Box::pin(async move {
                    match id {
                        Some(id) => P::Row::load(state.borrow(), id).await,
                        None => Ok(None),
                    }
                }))
            }
        }
    };
    (collection: $shape:ty, $($input:ty)?) => {
        impl<P: Permission<Shape = Self $(, Input = $input)?>, Source> Fetch<P, Source, ()> for $shape {
            const NOTHING: Option<()> = Some(());

            fn fetch(_: &Source, _: &str) -> Result<Loading<()>, ConfigError> {
                Ok(Box::pin(async { Ok(Some(())) }))
            }
        }
    };
}

fetch!(row: OnRow, ());
fetch!(row: OnRowWithInput,);
fetch!(collection: OnCollection, ());
fetch!(collection: OnCollectionWithInput,);
