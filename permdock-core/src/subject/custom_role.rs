//! Roles that a tenant defines at run time.

use std::marker::PhantomData;
use std::sync::Arc;

use super::circumstances::Custom;
use crate::table::vocabulary::Policy;

/// A role that one tenant has put together from the permissions marked `#[assignable(Role)]`.
///
/// Its holder is decided, on each of those permissions, as the role that the mark names. That
/// role's conditions, denies, approvals and quotas all apply, so it is no way around them.
pub struct CustomRole<V> {
    pub(crate) definition: Arc<Custom>,
    policy: PhantomData<fn() -> V>,
}

/// Why a [`CustomRole`] cannot be defined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidCustomRole {
    /// The name is empty, or is a declared role's.
    #[error("{0:?} cannot name a custom role: it is empty, or a built-in role has it")]
    Name(String),
    /// The key names no permission, or one that is not assignable.
    #[error("{0:?} is not an assignable permission")]
    NotAssignable(String),
}

impl<V: Policy> CustomRole<V> {
    /// Defines `name` in `tenant` as these permission keys. An app without tenants passes any.
    pub fn new(
        tenant: impl ToString,
        name: impl Into<String>,
        permissions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, InvalidCustomRole> {
        let name = name.into();
        if name.is_empty() || V::position_of(&name, false).is_some() {
            return Err(InvalidCustomRole::Name(name));
        }
        let keys = permissions.into_iter().map(|key| {
            let key = key.as_ref();
            Self::assignable()
                .find(|known| *known == key)
                .ok_or_else(|| InvalidCustomRole::NotAssignable(key.to_owned()))
        });
        let definition =
            Custom { tenant: tenant.to_string(), name, keys: keys.collect::<Result<_, _>>()? };
        Ok(Self { definition: Arc::new(definition), policy: PhantomData })
    }

    /// The keys that a tenant may choose from.
    pub fn assignable() -> impl Iterator<Item = &'static str> {
        let permissions = V::COVERS.iter().flat_map(|resource| resource.permissions);
        permissions.filter(|permission| permission.assignable).map(|permission| permission.key)
    }
}

impl<V> Clone for CustomRole<V> {
    fn clone(&self) -> Self {
        Self { definition: Arc::clone(&self.definition), policy: PhantomData }
    }
}

impl<V> std::fmt::Debug for CustomRole<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.definition.fmt(f)
    }
}
