//! What the types of a route's checks say, before any closure has run.

use std::any::TypeId;

use permdock_core::engine::{Target, has_input};
use permdock_core::{Permission, Policy, Subject};
use serde::de::DeserializeOwned;

use crate::error::ConfigError;
use crate::flow::{Fetch, Parameters, Provided, refuse_hopeless};
use crate::handle::{PermDock, Refusal};
use crate::http::access::Access;
use crate::http::check::AnyState;
use crate::http::declaration::{Declaration, Entry, Listed, Need, Routed, Selected};
use crate::named_values::field_names;

/// An entry whose loader takes a `State` that the `App` provides.
pub trait Loadable<App, State>: Entry {
    fn reads_body() -> bool;
    fn need() -> Option<Need>;
    fn keep_state(app: &App, kept: &mut Provided) -> Result<(), ConfigError>;
}

impl<P: Permission<Shape: Fetch<P, App, State>>, App, State> Loadable<App, State> for Routed<P> {
    fn reads_body() -> bool {
        has_input::<P>()
    }

    fn need() -> Option<Need> {
        Need::of::<P, App, State>()
    }

    fn keep_state(app: &App, kept: &mut Provided) -> Result<(), ConfigError> {
        P::Shape::keep_state(app, kept)
    }
}

impl<P, Input, Path, App, State> Loadable<App, State> for Selected<P, Input, Path>
where
    P: Permission<Shape: Fetch<P, App, State>>,
    Input: DeserializeOwned + 'static,
    Path: DeserializeOwned + 'static,
{
    fn reads_body() -> bool {
        has_input::<P>() || !is_unit::<Input>()
    }

    fn need() -> Option<Need> {
        path_need::<P, Path>()
    }

    fn keep_state(app: &App, kept: &mut Provided) -> Result<(), ConfigError> {
        P::Shape::keep_state(app, kept)
    }
}

/// `()` stands for a parameter that a closure does not have.
fn is_unit<T: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<()>()
}

pub(super) fn path_need<P: Permission, Path: DeserializeOwned + 'static>() -> Option<Need> {
    (!is_unit::<Path>()).then(|| Need::new::<P>(Parameters::Named(field_names::<Path>())))
}

/// A tuple of at least one entry, all of one policy.
pub trait Joint: Listed + 'static {
    /// That policy.
    type Policy: Policy;

    /// Refuses a caller whom one of the permissions could never be granted.
    #[doc(hidden)]
    fn admit(
        permdock: &PermDock<Self::Policy>,
        subject: &Subject<Self::Policy>,
        adapter: &'static str,
    ) -> Result<(), Refusal>;
}

/// Such a tuple, whose loaders take the `States` that the `App` provides.
pub trait Entries<App, States>: Joint {
    #[doc(hidden)]
    fn reads_body() -> bool;
    #[doc(hidden)]
    fn needs() -> Vec<Need>;
    #[doc(hidden)]
    fn keep_states(app: &App) -> Result<Provided, ConfigError>;
}

macro_rules! entries {
    () => {};
    ($first:ident $first_state:ident $(, $entry:ident $state:ident)*) => {
        impl<V: Policy, $first $(, $entry)*> Joint for ($first, $($entry,)*)
        where
            $first: Entry<Permission: Target<Policy = V>> + 'static,
            $($entry: Entry<Permission: Target<Policy = V>> + 'static,)*
        {
            type Policy = V;

            fn admit(permdock: &PermDock<V>, subject: &Subject<V>, adapter: &'static str) -> Result<(), Refusal> {
                refuse_hopeless::<$first::Permission>(permdock, subject, adapter)?;
                $(refuse_hopeless::<$entry::Permission>(permdock, subject, adapter)?;)*
                Ok(())
            }
        }

        impl<App, $first, $first_state $(, $entry, $state)*> Entries<App, ($first_state, $($state,)*)> for ($first, $($entry,)*)
        where
            Self: Joint,
            $first: Loadable<App, $first_state>,
            $($entry: Loadable<App, $state>,)*
        {
            fn reads_body() -> bool {
                $first::reads_body() $(|| $entry::reads_body())*
            }

            fn needs() -> Vec<Need> {
                [$first::need() $(, $entry::need())*].into_iter().flatten().collect()
            }

            fn keep_states(app: &App) -> Result<Provided, ConfigError> {
                let mut kept = Provided::default();
                $first::keep_state(app, &mut kept)?;
                $($entry::keep_state(app, &mut kept)?;)*
                Ok(kept)
            }
        }

        entries!($($entry $state),*);
    };
}

entries!(A SA, B SB, C SC, D SD, E SE, F SF);

impl Declaration {
    /// Of a route with the checks `Before`, and the `guard` list `Inside`.
    pub const fn several<Before: Entries<AnyState, States>, States, Inside: Listed>() -> Self {
        Self {
            access: Access::Checked { before: Before::KEYS, inside: Inside::KEYS },
            needs: Before::needs,
        }
    }
}
