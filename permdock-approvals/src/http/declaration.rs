//! What a handler or a service has declared, read from its types.

use std::marker::PhantomData;

use permdock_core::Permission;
use serde::de::DeserializeOwned;

use super::access::Access;
use super::check::AnyState;
use super::manifest::id_parameter;
use crate::error::ConfigError;
use crate::flow::{Address, Fetch, Parameters};

/// Who may call a route, and what its path must hold.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub(super) access: Access,
    pub(super) needs: fn() -> Vec<Need>,
}

impl From<Access> for Declaration {
    fn from(access: Access) -> Self {
        Self { access, needs: Vec::new }
    }
}

impl Declaration {
    /// Who may call the route.
    pub const fn access(self) -> Access {
        self.access
    }

    /// Of a `#[public]` handler, or of one that only has the `guard` list `Inside`.
    pub const fn unprotected<Inside: Listed>() -> Self {
        let access = match Inside::KEYS {
            [] => Access::Public,
            inside => Access::Checked { before: &[], inside },
        };
        Self { access, needs: Vec::new }
    }

    /// Of a route that `P` protects, with a loader that takes a `State`.
    pub const fn protected<
        P: Permission<Shape: Fetch<P, AnyState, State>>,
        State,
        Inside: Listed,
    >() -> Self {
        let access = match Inside::KEYS {
            [] => Access::of::<P>(),
            inside => Access::Checked { before: <(Routed<P>,)>::KEYS, inside },
        };
        Self { access, needs: || Vec::from_iter(Need::of::<P, AnyState, State>()) }
    }

    /// Of a route on which `P` is observed.
    pub const fn observed<P: Permission<Shape: Fetch<P, AnyState, State>>, State>() -> Self {
        Self {
            access: Access::Observed { permission: P::KEY },
            ..Self::protected::<P, State, ()>()
        }
    }
}

/// The path parameters that one check reads.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    permission: &'static str,
    resource: &'static str,
    parameters: Parameters,
}

impl Need {
    pub(super) fn of<P: Permission<Shape: Fetch<P, App, State>>, App, State>() -> Option<Self> {
        Some(Self::new::<P>(P::Shape::parameters()?))
    }

    pub(super) fn new<P: Permission>(parameters: Parameters) -> Self {
        Self { permission: P::KEY, resource: P::RESOURCE, parameters }
    }

    /// Fails unless these parameters of `route` meet it. Gives the position of the row's id, if it
    /// is read from one.
    pub(super) fn find(
        self,
        names: &[&str],
        is_whole_route: impl FnOnce() -> bool,
        route: &str,
    ) -> Result<Option<usize>, ConfigError> {
        let Self { permission, resource, parameters } = self;
        let mistake = match parameters {
            Parameters::Id => {
                let position = id_parameter(resource, names, is_whole_route);
                return position.map(Some).ok_or_else(|| ConfigError::NoIdParameter {
                    permission,
                    resource,
                    route: route.to_owned(),
                });
            }
            Parameters::Named(None) => format!(
                "`{permission}` reads the parameters of {route} into a type that does not list its fields; use a struct with named fields, and no `flatten`"
            ),
            Parameters::Named(Some(wanted)) => {
                match wanted.iter().find(|name| !names.contains(name)) {
                    Some(name) => format!(
                        "`{permission}` finds its row by the path parameter `{{{name}}}`, which {route} lacks; add it to the route, or rename the field"
                    ),
                    None => return Ok(None),
                }
            }
        };
        Err(ConfigError::Wiring(mistake))
    }

    /// The row's address on a request, and the position of its id among the parameters.
    pub(super) fn address(
        self,
        mut path: Vec<(String, String)>,
        is_routed: impl FnOnce() -> bool,
        tenant: Option<String>,
    ) -> Result<(Address, Option<usize>), ConfigError> {
        let names = Vec::from_iter(path.iter().map(|(name, _)| name.as_str()));
        let position = self.find(&names, is_routed, "this route")?;
        let id = position.map(|position| path.swap_remove(position).1);
        Ok((Address { id, path, tenant }, position))
    }
}

/// In a list of checks, one whose row is found as `#[protect(P)]` finds it.
pub struct Routed<P>(PhantomData<P>);

/// In a list of checks, one whose rows a closure names, from an `Input` and a `Path`.
pub struct Selected<P, Input, Path>(PhantomData<fn(P, Input, Path)>);

/// One entry of a list of checks.
pub trait Entry {
    /// What it checks.
    type Permission: Permission;
}

impl<P: Permission> Entry for Routed<P> {
    type Permission = P;
}

impl<P: Permission, Input: DeserializeOwned, Path: DeserializeOwned> Entry
    for Selected<P, Input, Path>
{
    type Permission = P;
}

/// A tuple of entries.
pub trait Listed {
    /// The keys of their permissions.
    const KEYS: &'static [&'static str];
}

macro_rules! listed {
    ($($first:ident $(, $entry:ident)*)?) => {
        impl<$($first: Entry $(, $entry: Entry)*)?> Listed for ($($first, $($entry,)*)?) {
            const KEYS: &'static [&'static str] = &[$($first::Permission::KEY $(, $entry::Permission::KEY)*)?];
        }
        $(listed!($($entry),*);)?
    };
}

listed!(A, B, C, D, E, F, G, H, I, J, K, L);
