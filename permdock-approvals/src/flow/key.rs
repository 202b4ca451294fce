//! What a loader can be given to find a row by.

use std::str::FromStr;

use permdock_core::engine::split_id;
use permdock_core::{Policy, Subject};
use serde::de::DeserializeOwned;

use crate::named_values::{NamedValues, field_names};

/// What a call says of where its row is.
#[derive(Clone, Debug, Default)]
pub struct Address {
    /// The row's id as text, if the call has one.
    pub id: Option<String>,
    /// The route's parameters.
    pub path: Vec<(String, String)>,
    /// The caller's active tenant.
    pub tenant: Option<String>,
}

/// The subject's active tenant, for an [`Address`].
pub fn tenant_of<V: Policy>(subject: &Subject<V>) -> Option<String> {
    V::names(subject.principal()?).tenant.map(ToString::to_string)
}

/// Which of a route's parameters a key is read from.
#[derive(Clone, Copy, Debug)]
pub enum Parameters {
    /// The one that holds the row's id.
    Id,
    /// Those with these names, or `None` if the type is no struct with named fields.
    Named(Option<&'static [&'static str]>),
}

/// The type of [`Load::Id`](super::Load::Id): anything that parses from text, [`Params`] or
/// [`InTenant`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a route",
    label = "a loader's `Id` implements `FromStr`",
    note = "for several path parameters, write `type Id = Params<YourStruct>`, and derive `Deserialize` for the struct"
)]
pub trait RowKey: Sized + Send {
    /// What a closure in `#[protect]` returns to name a row: the id itself, or the struct inside
    /// [`Params`].
    type Id: Send;

    /// Its type where it is one value, as in the arguments of a tool.
    #[doc(hidden)]
    type Spelt;
    #[doc(hidden)]
    const NEEDS_TENANT: bool = false;

    #[doc(hidden)]
    fn parameters() -> Parameters;
    #[doc(hidden)]
    fn read_id(address: &Address) -> Option<Self::Id>;
    #[doc(hidden)]
    fn with_id(id: Self::Id, tenant: Option<&str>) -> Option<Self>;

    /// `None` if no row can have this address.
    #[doc(hidden)]
    fn read(address: &Address) -> Option<Self> {
        Self::with_id(Self::read_id(address)?, address.tenant.as_deref())
    }
}

#[diagnostic::do_not_recommend]
impl<T: FromStr + Send> RowKey for T {
    type Id = T;
    type Spelt = T;

    fn parameters() -> Parameters {
        Parameters::Id
    }

    fn read_id(address: &Address) -> Option<T> {
        address.id.as_ref()?.parse().ok()
    }

    fn with_id(id: T, _: Option<&str>) -> Option<T> {
        Some(id)
    }
}

/// A loader's id that is read from several path parameters.
///
/// `T` is a struct with a field for each, under the parameter's name. A checked router fails at
/// start-up if a route lacks one, and a value that does not parse is a 404.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Params<T>(pub T);

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + Send> RowKey for Params<T> {
    type Id = T;
    type Spelt = String;

    fn parameters() -> Parameters {
        Parameters::Named(field_names::<T>())
    }

    /// The parts of an id such as `web/2` fill the last fields, and the path the others.
    fn read_id(address: &Address) -> Option<T> {
        let parts = address.id.as_deref().map_or(Some(Vec::new()), split_id)?;
        let names = field_names::<T>()?;
        let (from_path, from_id) = names.split_at(names.len().checked_sub(parts.len())?);
        let path = address.path.iter().filter(|(name, _)| from_path.contains(&name.as_str()));
        let id = from_id.iter().map(|&name| name.to_owned()).zip(parts);
        T::deserialize(&NamedValues::from_iter(path.cloned().chain(id))).ok()
    }

    fn with_id(id: T, _: Option<&str>) -> Option<Self> {
        Some(Self(id))
    }
}

/// A loader's id together with the caller's tenant, for ids that repeat across tenants.
///
/// `Id` is any other kind of id. A caller without a tenant gets a 404, and the loader is not called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InTenant<Id, Tenant = String> {
    /// The caller's active tenant. The policy still checks that they belong to it.
    pub tenant: Tenant,
    /// What names the row there.
    pub id: Id,
}

#[diagnostic::do_not_recommend]
impl<Key: RowKey, Tenant: FromStr + Send> RowKey for InTenant<Key, Tenant> {
    type Id = Key::Id;
    type Spelt = Key::Spelt;
    const NEEDS_TENANT: bool = true;

    fn parameters() -> Parameters {
        Key::parameters()
    }

    fn read_id(address: &Address) -> Option<Key::Id> {
        Key::read_id(address)
    }

    fn with_id(id: Key::Id, tenant: Option<&str>) -> Option<Self> {
        Some(Self { tenant: tenant?.parse().ok()?, id: Key::with_id(id, tenant)? })
    }
}
