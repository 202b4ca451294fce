//! Roles that a tenant defines at run time.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;

use super::circumstances::Custom;
use crate::table::tenant_rule::ApprovalRule;
use crate::table::vocabulary::{PermissionInfo, Policy};

/// A role that one tenant has put together from the permissions marked `#[assignable(Role)]`.
///
/// Its holder is decided, on each of those permissions, as the role that the mark names. That
/// role's conditions, denies, approvals and quotas all apply, so it is no way around them.
pub struct CustomRole<V> {
    pub(crate) definition: Arc<Custom>,
    policy: PhantomData<fn() -> V>,
}

/// A permission that a tenant may put in a [`CustomRole`]. It prints as its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assignable {
    /// Its key, such as `invoice.read`.
    pub key: &'static str,
    /// Its doc comment in the vocabulary.
    pub description: &'static str,
}

impl AsRef<str> for Assignable {
    fn as_ref(&self) -> &str {
        self.key
    }
}

impl PartialEq<&str> for Assignable {
    fn eq(&self, key: &&str) -> bool {
        self.key == *key
    }
}

impl std::fmt::Display for Assignable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.key.fmt(f)
    }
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
    ///
    /// Call it before you save a role, and read the role back with [`stored`](Self::stored).
    pub fn new(
        tenant: impl ToString,
        name: impl Into<String>,
        permissions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, InvalidCustomRole> {
        let role = Self::stored(tenant, name, permissions)?;
        match role.retired().first() {
            Some(key) => Err(InvalidCustomRole::NotAssignable(key.clone())),
            None => Ok(role),
        }
    }

    /// Like [`new`](Self::new), for a role that was saved under an earlier policy. A key that is
    /// no longer assignable grants nothing and is [`retired`](Self::retired). The others still work.
    pub fn stored(
        tenant: impl ToString,
        name: impl Into<String>,
        permissions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self, InvalidCustomRole> {
        let name = name.into();
        if name.is_empty() || V::position_of(&name, false).is_some() {
            return Err(InvalidCustomRole::Name(name));
        }
        let (mut keys, mut retired) = (Vec::new(), Vec::new());
        for key in permissions {
            match Self::assignable().find(|known| known.key == key.as_ref()) {
                Some(known) => keys.push(known.key),
                None => retired.push(key.as_ref().to_owned()),
            }
        }
        let definition = Custom { tenant: tenant.to_string(), name, keys, retired };
        Ok(Self { definition: Arc::new(definition), policy: PhantomData })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The keys of a [stored](Self::stored) role that the policy no longer lets it have.
    pub fn retired(&self) -> &[String] {
        &self.definition.retired
    }

    /// The permissions that a tenant may choose from.
    pub fn assignable() -> impl Iterator<Item = Assignable> {
        let permissions = V::COVERS.iter().flat_map(|resource| resource.permissions);
        let assignable = permissions.filter(|permission| permission.assignable);
        assignable.map(|&PermissionInfo { key, description, .. }| Assignable { key, description })
    }
}

impl ApprovalRule {
    /// Holders of this custom role may approve too, beside those of the roles in [`by`](Self::by).
    pub fn by_custom_role<V: Policy>(mut self, role: &CustomRole<V>) -> Self {
        self.by_custom_roles.push(role.name().to_owned());
        self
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
