//! Finds a permission's row from a tool's argument, if its shape needs one.

use permdock_approvals::{BoxError, Load};
use permdock_core::__private::{
    Loaded, OnCollection, OnCollectionWithInput, OnRow, OnRowWithInput,
};
use permdock_core::Permission;
use rmcp::schemars::{JsonSchema, Schema, SchemaGenerator};

use super::handler::BoxFuture;
use super::server::HasState;

type Loading<'a, Row> = BoxFuture<'a, Result<Option<Row>, BoxError>>;

/// Implemented by a permission's shape. `State` is inferred from the row type's one loader.
pub trait Locate<P: Permission, S, State> {
    /// What stands for the row when the permission takes none.
    const NOTHING: Option<Loaded<P>>;

    /// The schema of the row's id.
    fn id_schema(_generator: &mut SchemaGenerator) -> Option<Schema> {
        None
    }

    /// An id that does not parse names no row.
    fn load<'a>(server: &'a S, id: &str) -> Loading<'a, Loaded<P>>;
}

macro_rules! locate {
    (row: $shape:ty, $($input:ty)?) => {
        impl<P, S, State> Locate<P, S, State> for $shape
        where
            P: Permission<Shape = Self, Row: Load<State, Id: JsonSchema + 'static> + Send $(, Input = $input)?>,
            S: HasState<State>,
            State: Sync + 'static,
        {
            const NOTHING: Option<P::Row> = None;

            fn id_schema(generator: &mut SchemaGenerator) -> Option<Schema> {
                Some(<P::Row as Load<State>>::Id::json_schema(generator))
            }

            fn load<'a>(server: &'a S, id: &str) -> Loading<'a, P::Row> {
                let (state, id) = (server.state(), id.parse().ok());
                Box::pin(async move {
                    match id {
                        Some(id) => P::Row::load(state, id).await,
                        None => Ok(None),
                    }
                })
            }
        }
    };
    (collection: $shape:ty, $($input:ty)?) => {
        impl<P: Permission<Shape = Self $(, Input = $input)?>, S> Locate<P, S, ()> for $shape {
            const NOTHING: Option<()> = Some(());

            fn load<'a>(_: &'a S, _: &str) -> Loading<'a, ()> {
                Box::pin(async { Ok(Some(())) })
            }
        }
    };
}

locate!(row: OnRow, ());
locate!(row: OnRowWithInput,);
locate!(collection: OnCollection, ());
locate!(collection: OnCollectionWithInput,);
